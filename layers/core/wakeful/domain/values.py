"""The bases of all frozen values. Fields are snake_case in Python and camelCase in JSON."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

Json = dict[str, Any]


class Value(BaseModel):
    """What Wakeful stores or answers. A stored field's default is part of the stored format."""

    # Building a validator on first use keeps the models that a function never meets off its cold start.
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
    )

    def evolve(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def under(self, other: Self) -> Self:
        """With each field that `other` states in place of its own."""
        return self.evolve(**{name: value for name, value in other if value is not None})

    def as_json(self) -> Json:
        return self.model_dump(mode="json")

    def as_sparse_json(self) -> Json:
        return self.model_dump(mode="json", exclude_none=True)


class Input(Value):
    """What a caller sends. A field that is not known is refused, never ignored."""

    model_config = ConfigDict(extra="forbid")
