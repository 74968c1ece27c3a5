"""Models written as formulas, through formulaic. Only the formula is code, never the data."""

import hashlib
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from math import prod
from typing import Any, Self

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Factor, Term

from collinear_utils.arrays import Flags, Floats
from collinear_utils.design.encoding import Column
from collinear_utils.design.formula_text import (
    FUNCTIONS,
    check_known,
    check_powers,
    names_in,
    without_dotted_quotes,
)
from collinear_utils.errors import InputError, unknown
from collinear_utils.limits import check_model_shape
from collinear_utils.terms import Terms


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except (FormulaicError, DataMismatchWarning, SyntaxError) as error:
        raise InputError(f"The formula cannot be used: {str(error).splitlines()[0]}") from error


@dataclass(frozen=True)
class ParsedFormula:
    left: Any
    right: Any

    @classmethod
    def parse(cls, text: str, candidates: Sequence[str]) -> Self:
        """`candidates` are the columns that a dot stands for."""
        with _plain_errors():
            context = {"__formulaic_variables_available__": list(candidates)}
            parsed: Any = Formula.from_spec(text, context=context)
            check_powers(text)
        if not hasattr(parsed, "lhs") or isinstance(parsed.rhs, tuple) or len(parsed.lhs) != 1:
            raise InputError(f"Write the formula as one response ~ its predictors, not {text!r}.")
        if not any(term.degree == 0 for term in parsed.rhs):
            raise InputError("Models without an intercept are not supported; remove the 0 or -1.")
        return cls(parsed.lhs, parsed.rhs)

    @classmethod
    def of_expression(cls, expression: str) -> Self:
        """With one Python expression on the right, which the formula parser never sees."""
        factors = [Factor("1", eval_method="literal"), Factor(expression, eval_method="python")]
        return cls(None, SimpleFormula([Term([factor]) for factor in factors]))

    def expand(self, inputs: Mapping[str, Column]) -> tuple["FormulaExpansion", Floats]:
        rows = len(next(iter(inputs.values())))
        widths = (prod(_width(factor, inputs) for factor in term.factors) for term in self.right)
        check_model_shape(rows, sum(widths) - 1)  # before a product of factors fills the memory
        matrix = _materialise(self.right, inputs)
        expansion, x = FormulaExpansion(matrix.model_spec), np.asarray(matrix, float)[:, 1:]
        calls = (f.eval_method.value == "python" for term in self.right for f in term.factors)
        if (
            any(calls)
            and np.isfinite(x).all()
            and (name := expansion.reading_other_rows(inputs, x))
        ):
            expansion = FormulaExpansion(matrix.model_spec, name, _fingerprint(x))
        return expansion, x

    @property
    def transforms_response(self) -> bool:
        return [factor.eval_method.value for factor in self.left[0].factors] != ["lookup"]

    def response(self, inputs: Mapping[str, Column]) -> tuple[str, Floats]:
        matrix = _materialise(self.left, inputs)
        if matrix.shape[1] != 1:
            raise InputError("The left of the formula must be one numeric response.")
        return _plain(self.left[0]), np.asarray(matrix, float)[:, 0]


def columns_used(side: Any, columns: Sequence[str]) -> list[str]:
    """The table's columns that one side of a formula uses."""
    used: set[str] = set()
    for factor in {factor for term in side for factor in term.factors}:
        if factor.eval_method.value == "lookup":
            used.add(factor.expr)
        elif factor.eval_method.value == "python":
            with _plain_errors():
                used |= names_in(factor.expr, columns)
    for name in used.difference(columns):
        raise unknown("column", name, columns)
    return [name for name in columns if name in used]


@dataclass(frozen=True)
class FormulaExpansion:
    spec: Any
    # A column such as I(x - x.mean()) means something else on any rows but those fitted.
    tied_column: str | None = None
    fitted_rows: bytes = b""
    names: tuple[str, ...] = ()  # of the columns, if `spec` has not been through a fit

    def stored(self) -> dict[str, Any]:
        """`restored`'s arguments, which hold no rows."""
        if self.tied_column:
            raise self._tied()
        return {
            "terms": [
                [(factor.eval_method.value, factor.expr) for factor in term.factors]
                for term in self.spec.formula
            ],
            "constants": self.spec.transform_state,
            "levels": self._levels,
            "columns": self.columns,
        }

    @classmethod
    def restored(
        cls,
        inputs: Collection[str],
        terms: Sequence[Sequence[tuple[str, str]]],
        constants: dict[str, Any],
        levels: Mapping[str, Sequence[Any]],
        columns: Sequence[str],
    ) -> Self:
        """From a file, and so only with the known transforms."""
        for kind, expression in chain(*terms):
            if kind == "python":
                check_known(expression, inputs)
        parsed = [Term(Factor(text, eval_method=kind) for kind, text in term) for term in terms]
        spec = ModelSpec(
            SimpleFormula(parsed, _ordering="none"),
            na_action="ignore",
            output="numpy",
            transform_state=_as_fitted(constants),
            encoder_state={
                name: (Factor.Kind.CATEGORICAL, {"categories": list(own)})
                for name, own in levels.items()
            },
        )
        return cls(spec, names=tuple(columns))

    @property
    def _levels(self) -> dict[str, list[Any]]:
        states = self.spec.encoder_state.items()
        return {name: list(own["categories"]) for name, (_, own) in states if "categories" in own}

    def unseen_levels(self, inputs: Mapping[str, Column]) -> dict[str, Flags]:
        """The rows where a factor that the formula makes, such as C(code), has a new level."""
        made = {name: levels for name, levels in self._levels.items() if name not in inputs}
        if not made:
            return {}
        with _plain_errors():
            warnings.simplefilter("ignore")
            maker = self.spec.get_materializer(pd.DataFrame(inputs), context=FUNCTIONS)
            maker.get_model_matrix(self.spec)
        return {
            name: ~pd.Index(np.asarray(maker.factor_cache[name].values)).isin(levels)
            for name, levels in made.items()
        }

    @property
    def terms(self) -> Terms:
        spans = {
            _plain(term): len(at) for term, at in self.spec.term_indices.items() if term.degree
        }
        spans = {name: width for name, width in spans.items() if width}
        return Terms(tuple(spans), np.array(list(spans.values()), np.int64))

    @property
    def columns(self) -> tuple[str, ...]:
        return self.names or tuple(
            without_dotted_quotes(name).replace("[T.", "[") for name in self.spec.column_names[1:]
        )

    @property
    def definitions(self) -> tuple[str, ...]:
        """What the transforms remember of the rows fitted, as far as a line can say it."""
        lines = []
        for call, state in self.spec.transform_state.items():
            name, _, rest = without_dotted_quotes(call).partition("(")
            if name in ("center", "scale", "standardize"):
                centre, scale = (state.get(key) for key in ("center", "scale"))
                words = f"subtracts {float(centre if centre is not None else 0):.12g}"
                words += "" if scale is None else f" and divides by {float(scale):.12g}"
            else:
                words = "is a basis made from the rows fitted, which predict() applies"
            lines.append(f"{name}({rest} {words}")
        return tuple(lines)

    def matrix(self, inputs: Mapping[str, Column]) -> Floats:
        x = np.asarray(_materialise(self.spec, inputs), float)[:, 1:]
        if self.tied_column and _fingerprint(x) != self.fitted_rows:
            raise self._tied()
        return x

    def _tied(self) -> InputError:
        return InputError(
            f"{self.tied_column} depends on the other rows, so new rows cannot be predicted. "
            "Write it with center() or scale(), which remember the rows fitted, or compute "
            "it as a column first."
        )

    def reading_other_rows(self, inputs: Mapping[str, Column], x: Floats) -> str | None:
        """A column of `x` that changes when its rows are encoded without the rest."""
        for rows in (slice(1), slice(-1, None), slice(min(len(x) // 2, 100))):
            try:
                alone = self.matrix({name: column[rows] for name, column in inputs.items()})
            except ValueError:
                return "The formula"
            same = np.isclose(alone, x[rows], rtol=0, atol=1e-9 * np.abs(x).max(axis=0)).all(axis=0)
            if not same.all():
                return self.columns[same.argmin()]
        return None


def _as_fitted(state: Any, key: str = "") -> Any:
    """JSON has made text of poly's whole-number keys, and lists of a spline's constraints."""
    if isinstance(state, dict):
        return {int(k) if k.isdecimal() else k: _as_fitted(v, k) for k, v in state.items()}
    return np.array(state, float) if key == "constraints" and isinstance(state, list) else state


def _fingerprint(x: Floats) -> bytes:
    return hashlib.sha256(x.tobytes()).digest()


def _width(factor: Any, inputs: Mapping[str, Column]) -> int:
    """The fewest columns that one factor of a term takes."""
    name = factor.expr[2:-1].strip("`") if factor.expr.startswith("C(") else factor.expr
    labelled = name in inputs and (name != factor.expr or isinstance(inputs[name], pd.Categorical))
    return len(pd.unique(inputs[name])) - 1 if labelled else 1


def _plain(term: Any) -> str:
    return without_dotted_quotes(":".join(factor.expr for factor in term.factors))


def _materialise(spec: Any, inputs: Mapping[str, Column]) -> Any:
    with _plain_errors():
        return spec.get_model_matrix(
            pd.DataFrame(inputs), na_action="ignore", output="numpy", context=FUNCTIONS
        )
