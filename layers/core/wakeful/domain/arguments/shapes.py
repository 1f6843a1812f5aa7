"""Reads from a pydantic model's annotations what each field holds, so that a new option needs no row here."""

from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from wakeful.domain.base.frozen import frozen


@frozen
class Shape:
    """The sort of value that a field holds, in as much detail as tidying needs."""

    kind: Literal["text", "number", "boolean", "choice", "list", "map", "object", "any"]
    choices: tuple[str, ...] = ()
    # Of a list's items or a map's values.
    item: "Shape | None" = None
    model: type[BaseModel] | None = None


_SIMPLE = {str: Shape("text"), int: Shape("number"), float: Shape("number"), bool: Shape("boolean")}


@cache
def shapes_of(model: type[BaseModel]) -> Mapping[str, Shape]:
    """Return the shape of each of a model's fields, by its name in JSON."""
    return {field.alias or name: _shape(field.annotation) for name, field in model.model_fields.items()}


def _shape(annotation: Any) -> Shape:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return _shape(next(part for part in parts if part is not NoneType))
    if origin is Literal:
        return Shape("choice", choices=tuple(map(str, parts)))
    if origin in (list, tuple):
        return Shape("list", item=_shape(parts[0]))
    if origin is dict:
        return Shape("map", item=_shape(parts[1]))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return Shape("object", model=annotation)
    return _SIMPLE.get(annotation, Shape("any"))
