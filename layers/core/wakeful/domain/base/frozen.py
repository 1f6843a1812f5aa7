"""The decorator for plain values that stay inside the program. Those that are stored or sent are `Value`s."""

from dataclasses import dataclass, field
from typing import TypeVar

from typing_extensions import dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Make a dataclass whose fields never change, which mypy enforces.

    `dataclass(frozen=True)` would enforce it at run time too. It takes three times as long to make an
    instance, and a run makes some fifty.
    """
    return dataclass(slots=True, unsafe_hash=True)(cls)
