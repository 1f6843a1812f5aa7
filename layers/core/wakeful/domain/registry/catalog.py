"""Which registered things a task's options name, and a snapshot in which to look them up."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from wakeful.domain.base.frozen import frozen
from wakeful.domain.registry.base import Registered
from wakeful.domain.registry.connections import Connection
from wakeful.domain.registry.notifiers import Notifier
from wakeful.domain.registry.prechecks import Precheck
from wakeful.domain.registry.settings import Settings
from wakeful.domain.registry.skills import Skill
from wakeful.domain.registry.targets import DEFAULT, Target
from wakeful.domain.task.spec import Options

R = TypeVar("R", bound=Registered)


@frozen
class Catalog:
    """The settings, and registered things by collection and name. It has at least those that a task names."""

    settings: Settings
    things: Mapping[tuple[str, str], Registered]

    def find(self, kind: type[R], name: str) -> R | None:
        found = self.things.get((kind.collection, name))
        return found if isinstance(found, kind) else None

    def all(self, kind: type[R]) -> list[R]:
        return [thing for thing in self.things.values() if isinstance(thing, kind)]

    def including(self, things: Iterable[Registered]) -> "Catalog":
        """Return a catalog that has these things too, in their order."""
        listed = {(thing.collection, thing.name): thing for thing in things}
        return Catalog(self.settings, listed | dict(self.things))

    def preferring(self, things: Iterable[Registered]) -> "Catalog":
        """Return a catalog that has these things in place of any of the same names."""
        preferred = {(thing.collection, thing.name): thing for thing in things}
        return Catalog(self.settings, dict(self.things) | preferred) if preferred else self


def names_in(options: Options) -> list[tuple[type[Registered], str]]:
    """List the registered things that a task with these options uses, by kind and name."""
    names: list[tuple[type[Registered], str]] = [(Target, options.target or DEFAULT)]
    if options.precheck:
        names.append((Precheck, options.precheck.name))
    if options.notifiers:
        names += [(Notifier, name) for name in options.notifiers]
    if options.skills:
        names += [(Skill, name) for name in options.skills]
    if options.connectors:
        names += [(Connection, name) for name in options.connectors]
    return names
