"""What a formula's text names, and the spellings that would silently mean something else."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode
from formulaic.transforms import TRANSFORMS, stateful_transform
from formulaic.utils.code import sanitize_variable_names

from collinear_utils.errors import InputError

FUNCTIONS = {name: getattr(np, name) for name in ("sqrt", "log1p", "sin", "cos", "pi")}


def _with_defaults(name: str, **defaults: str) -> Any:
    def transform(x: Any, *arguments: Any, _state: Any = None, **options: Any) -> Any:
        return TRANSFORMS[name](x, *arguments, _state=_state, **defaults | options)

    return stateful_transform(transform)


# These splines would otherwise repeat the intercept, or refuse a new row past the range fitted.
FUNCTIONS |= {name: _with_defaults(name, constraints="center") for name in ("cr", "cs", "cc")}
FUNCTIONS["bs"] = _with_defaults("bs", extrapolation="extend")
_QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""

# All that a saved formula may name, and all the syntax that it may use.
_MATHS = "log log10 log2 log1p exp exp2 sqrt sin cos pi"
_NUMPY = (
    f"{_MATHS} expm1 cbrt square power abs sign tan tanh arcsin arctan arcsinh floor ceil round "
    "minimum maximum clip where"
)
KNOWN = {
    *f"{_MATHS} abs I Q C center scale standardize poly bs cr cs cc".split(),
    *("Treatment", "Sum", "Helmert", "Diff", "Poly"),
    *(f"contr.{name}" for name in ("treatment", "sum", "helmert", "diff", "poly", "SAS")),
    *(f"np.{name}" for name in _NUMPY.split()),
}
_SYNTAX = ast.BinOp | ast.UnaryOp | ast.Compare | ast.List | ast.Tuple
_SIGNS = ast.operator | ast.unaryop | ast.cmpop | ast.Load


def with_dotted_names_quoted(text: str, columns: Collection[str]) -> str:
    """Inside a call, Python would read the column Sepal.Width as an attribute of Sepal."""
    dotted = sorted((name for name in columns if re.fullmatch(r"\w+(\.\w*)+", name)), key=len)
    names = "|".join(map(re.escape, reversed(dotted)))
    pattern = rf"{_QUOTED}|(?<![\w.])({names})(?![\w(])"
    return re.sub(pattern, lambda m: f"`{m[1]}`" if m[1] else m[0], text) if dotted else text


def with_comparison_wrapped(text: str) -> str:
    """So that a response may be written as "price > 100", as in R."""
    left, _, right = text.partition("~")
    bare = re.sub(rf"{_QUOTED}|\(.*\)", "", left)
    return f"I({left.strip()}) ~{right}" if re.search("[<>]|[=!]=", bare) else text


def without_dotted_quotes(name: str) -> str:
    return re.sub(r"`(\w+(?:\.\w*)+|(?:lag|diff)\([^`]*\))`", r"\1", name)


def names_in(expression: str, columns: Collection[str]) -> set[str]:
    """The data that one factor's Python expression asks for, whether or not the table has it."""
    tree = ast.parse(re.sub(r"`([^`]*)`", lambda m: f"Q({m[1]!r})", expression).strip())
    nodes = list(ast.walk(tree))
    if any(isinstance(node, ast.BitXor) for node in nodes):
        raise InputError(f"Write a power with **, as in {expression.replace('^', '**')}.")
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    quoted = {
        str(call.args[0].value)
        for call in calls
        if ast.unparse(call.func) == "Q" and call.args and isinstance(call.args[0], ast.Constant)
    }
    called = {call.func for call in calls}
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
    known = {*TRANSFORMS, *FUNCTIONS, *dir(builtins)}.difference(columns)
    known |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    known |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return quoted | {node.id for node in names} - known


def check_known(expression: str, columns: Collection[str]) -> None:
    """Raise unless the expression is arithmetic and known transforms of the columns. It is read
    just as formulaic will read it, and nothing is evaluated."""
    aliases: dict[str, str] = {}

    def is_known(node: ast.AST) -> bool:
        match node:
            case ast.Call(func=function, args=arguments, keywords=keywords):
                return ast.unparse(function) in KNOWN and all(map(is_known, arguments + keywords))
            case ast.keyword(arg=str(name), value=value):
                return not name.startswith("_") and is_known(value)
            case ast.Name(id=name) if aliases.get(name, name) in columns:
                return True
            case ast.Name() | ast.Attribute():
                return ast.unparse(node) in KNOWN
            case ast.Constant():  # formulaic pastes a call's text into code, between double quotes
                return not re.search(r'["\\]', ast.unparse(node))
        return isinstance(node, _SYNTAX | _SIGNS) and all(map(is_known, ast.iter_child_nodes(node)))

    with suppress(SyntaxError, ValueError, IndexError, RecursionError):
        if is_known(ast.parse(sanitize_variable_names(expression, {}, aliases), mode="eval").body):
            return
    raise InputError(
        f"A saved formula may use only arithmetic and the known transforms, and {expression[:200]} "
        "goes beyond them. Compute it as a column first."
    )


def check_powers(text: str) -> None:
    """In a formula x^2 and x*x cross x with itself, which gives x again."""
    for node in _operations(DefaultFormulaParser().get_ast(text)):
        symbol, (left, right) = node.operator.symbol, node.args
        if isinstance(left, ASTNode):
            continue
        squared = symbol in ("*", ":") and str(left) == str(right)
        if squared or symbol in ("^", "**"):
            power = f"I({left}**{2 if squared else right})"
            raise InputError(f"In a formula, {left}{symbol}{right} is just {left}. Write {power}.")


def _operations(node: Any) -> Iterator[Any]:
    if isinstance(node, ASTNode):
        if len(node.args) == 2:
            yield node
        for argument in node.args:
            yield from _operations(argument)
