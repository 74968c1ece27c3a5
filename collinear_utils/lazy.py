"""A cached property for objects that different threads work on."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


def lazy(method: Callable[[Any], Value]) -> "cached_property[Value]":
    """Python 3.11's holds one lock for all of a class's instances, so threads would take turns."""
    own = cached_property(method)
    vars(own)["lock"] = nullcontext()
    return own
