"""Arguments as models write them, made plain before they are validated."""

from collections.abc import Mapping

from pydantic import BaseModel

from wakeful.domain.parsing import field_names
from wakeful.domain.values import Json


def is_filler(value: object) -> bool:
    """Models that must fill in every field give these for "not given"."""
    return not isinstance(value, bool) and value in (None, "", 0, [])


def tidy(model: type[BaseModel], arguments: Mapping[str, object]) -> Json:
    known = set(field_names(model))
    return {name: value for name, value in arguments.items() if name not in known or not is_filler(value)}
