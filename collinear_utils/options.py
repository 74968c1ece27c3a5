"""Options that are declared once, and reach signatures, docstrings and the command line.

A set of options is a TypedDict whose fields are `Annotated[type, Option(...)]`. A function takes it
as `**options: Unpack[...]`, which type checkers read; `with_options` does the same for Jupyter.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, cast, get_args

from collinear_utils.errors import unknown

Function = TypeVar("Function", bound=Callable[..., Any])

# How the command line takes an option, as arguments of argparse's `add_argument`.
COLUMN = {"metavar": "COLUMN"}
COLUMNS = COLUMN | {"nargs": "+", "action": "extend"}
SWITCH = {"action": "store_true"}


@dataclass(frozen=True)
class Option:
    help: str
    default: Any = None
    flag: Mapping[str, Any] = field(default_factory=dict)


def options_of(declaration: type) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in declaration.__annotations__.items()}


def completed(declaration: type, given: Mapping[str, Any]) -> Any:
    """The declared options, as given or else at their defaults."""
    return {name: given.get(name, own.default) for name, own in options_of(declaration).items()}


def with_options(function: Function, *, also: Callable[[], Iterable[str]] = tuple) -> Function:
    """Name each of `**options` in the signature, and in the docstring where it says `{options}`.

    A name that is not declared raises `InputError`, unless `also` gives it when called.
    """
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    options = options_of(get_args(rest.annotation)[0])
    known = [parameter.name for parameter in named] + list(options)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords:
            if name not in known and name not in also():
                raise unknown("option", name, [*known, *also()])
        return function(*arguments, **keywords)

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        for name, option in options.items()
    ]
    entries = [
        f"{name} : default {option.default!r}\n"
        + textwrap.indent(textwrap.fill(option.help, 84), "    ")
        for name, option in options.items()
    ]
    checked.__doc__ = (inspect.getdoc(function) or "").replace("{options}", "\n".join(entries))
    plain = [parameter.replace(annotation=inspect.Parameter.empty) for parameter in named]
    vars(checked)["__signature__"] = inspect.Signature([*plain, *added])
    return cast(Function, checked)
