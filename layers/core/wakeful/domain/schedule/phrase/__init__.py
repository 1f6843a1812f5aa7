"""Schedules as people say them, in English or German.

`tokens` turns words into symbols by the `lexicon`, `grammar` gathers their clauses in a `Meaning`,
and `one_shots` or `repeats` make another kind of schedule from that.
"""
