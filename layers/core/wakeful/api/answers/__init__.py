"""The shapes of answers, by the names that routes and tools give. No answer is checked against them
when it is sent, so they cost an ordinary call nothing: the tests hold the two together."""

from collections.abc import Mapping
from typing import Any

from typing_extensions import is_typeddict

from wakeful.api.answers import console, host, registered, runs, tools

SHAPES: Mapping[str, Any] = {
    name: shape
    for module in (console, host, runs, tools)
    for name, shape in vars(module).items()
    if is_typeddict(shape)
} | registered.SHAPES
