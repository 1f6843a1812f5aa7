"""The rules, as pure functions. No I/O, no clock and no chance: all three arrive as arguments."""
