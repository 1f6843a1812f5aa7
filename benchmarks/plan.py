"""What the command line chose: who takes part, how often, and at what size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchmarks.contenders import DBOS, APScheduler, AsyncAPScheduler, Contender, Wakeful
from benchmarks.restate_server import Restate, TunedRestate

Kind = Callable[..., Contender]
Figures = TypeVar("Figures")
Turn = TypeVar("Turn")


@dataclass(frozen=True)
class Plan:
    rounds: int
    scale: float
    dbos: bool
    restate: bool
    release: Path | None

    def count(self, full: int) -> int:
        return max(round(full * self.scale), 3)

    def seconds(self, full: float) -> float:
        return max(full * self.scale, 2)

    def contenders(self, *, slow_calls: bool = False, threads_will_do: bool = True) -> dict[str, Kind]:
        """Name those who take part. DBOS and an older Wakeful may take a thread for each call."""
        kinds: dict[str, Kind] = {"Wakeful": Wakeful}
        kinds["APScheduler"] = AsyncAPScheduler if slow_calls else APScheduler
        if self.restate:
            kinds |= {"Restate": Restate, "Restate tuned": TunedRestate}
        if self.dbos and threads_will_do:
            kinds["DBOS"] = DBOS
        if self.release and threads_will_do:
            kinds["release"] = partial(Wakeful, python=release_python(self.release))
        return kinds

    def in_turns(
        self, kinds: dict[str, Turn], measure: Callable[[Turn], Figures]
    ) -> dict[str, list[Figures]]:
        """Measure each in every round, so that a slow minute of the machine is shared among them."""
        figures: dict[str, list[Figures]] = {name: [] for name in kinds}
        for name in self._turns(list(kinds)):
            figures[name].append(measure(kinds[name]))
        return figures

    def _turns(self, names: list[str]) -> Iterator[str]:
        for number in range(self.rounds):
            yield from reversed(names) if number % 2 else names


def release_python(checkout: Path) -> Path:
    return checkout.absolute() / ".venv/bin/python"
