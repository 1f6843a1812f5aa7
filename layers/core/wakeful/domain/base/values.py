"""The bases of all frozen values, and the types of their JSON.

Fields are snake_case in Python and camelCase in JSON.
"""

from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

Json = dict[str, Any]

M_co = TypeVar("M_co", bound="Value", covariant=True)

_set = object.__setattr__


# The keys are `Any` because mypy lets no other kind of dict be spread into a TypedDict.
class Dumped(dict[Any, Any], Generic[M_co]):
    """A model as the JSON that goes out. OpenAPI describes a `Dumped[Usage]` by the schema of `Usage`."""

    __slots__ = ()


class FieldsOf(TypedDict, Generic[M_co]):
    """The base of an answer that holds a model's fields beside its own, so that they are not listed again.

    Build one as `{**model.as_json(), "own": ...}`. An own field replaces the model's of the same name.
    Strict mypy refuses a spread into an answer that has optional keys, so such a line needs a `type: ignore`.
    """


def _json_name(field: str) -> str:
    """Return a field's name in camelCase. Pydantic's `to_camel` would add 1% to a cold start."""
    first, *rest = field.split("_")
    return first + "".join(map(str.title, rest))


class Value(BaseModel):
    """A frozen model that Wakeful stores or passes on. Its defaults are part of the stored format."""

    # Building a validator on first use keeps the models that a function never meets off its cold start.
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        alias_generator=_json_name,
        validate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
    )

    def evolve(self, **fields: Any) -> Self:
        """Return a copy with these fields changed, without validating them.

        It does what `model_copy(update=fields)` does at a third of the cost, and a run makes some twenty
        copies.
        """
        new = object.__new__(type(self))
        _set(new, "__dict__", self.__dict__ | fields)
        _set(new, "__pydantic_fields_set__", self.__pydantic_fields_set__ | fields.keys())
        _set(new, "__pydantic_extra__", None)
        _set(new, "__pydantic_private__", None)
        return new

    def under(self, other: Self) -> Self:
        """Return a copy in which each field that `other` states replaces this one's."""
        return self.evolve(**{name: value for name, value in other if value is not None})

    def as_json(self) -> Dumped[Self]:
        """Return every field as JSON."""
        return Dumped(self.model_dump(mode="json"))

    def as_sparse_json(
        self, *, include: set[str] | None = None, exclude: set[str] | None = None
    ) -> Dumped[Self]:
        """Return the fields that are not None as JSON. `include` and `exclude` take their Python names."""
        return Dumped(self.model_dump(mode="json", include=include, exclude=exclude, exclude_none=True))


class Input(Value):
    """A value that a caller sends. An unknown field is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")
