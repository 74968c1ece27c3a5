"""A model without its rows, and the file that holds it."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from collinear_utils.arrays import Flags
from collinear_utils.design.rule import Rule
from collinear_utils.errors import InputError
from collinear_utils.limits import check_bytes
from collinear_utils.reading.frames import as_frame
from collinear_utils.results.saved.bounds import Record, Region, Spread
from collinear_utils.results.saved.stored import StoredRule, cause_of

FORMAT, VERSION = "collinear model", 1
FAR_BEYOND = 1.5  # times the largest
MOST_REASONS = 3  # given for one row


class Document(Record):
    method: str
    event: str | None
    rule: StoredRule
    spread: Spread | None
    region: Region


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """What `load_model` gives. It predicts as the fit did."""

    method: str
    event: str | None  # the label that counts as 1, of a response with two
    rule: Rule
    spread: Spread | None
    region: Region

    def predict(self, data: pd.DataFrame) -> pd.Series:
        """One value for each row, NaN where a predictor is missing. A new level is an error."""
        return self.rule.predict(data)

    def predict_interval(self, data: pd.DataFrame) -> pd.DataFrame:
        """For each row, its `prediction`, a 95% interval for its response from `low` to `high`, and
        why it is `unusual`, if it is. A yes/no response has no interval."""
        data = as_frame(data)
        unusual, reasons = np.full(len(data), "", object), np.zeros(len(data), int)

        def note(rows: Flags, why: str) -> None:
            if rows.any():
                reasons[rows] += 1
                unusual[rows & (reasons == 1)] = why
                unusual[rows & (reasons > 1) & (reasons <= MOST_REASONS)] += f"; {why}"
                unusual[rows & (reasons == MOST_REASONS + 1)] += "; and more"

        x = self.rule.encoder.encode(data, note)
        with np.errstate(over="ignore", invalid="ignore"):  # an absurd value is flagged anyway
            means, leverage = self.rule.means(data, x, note), self.region.check(x, note)
            low, high = self.spread.limits(means, leverage) if self.spread else (np.nan, np.nan)
            if self.spread and self.spread.most:
                note(means > FAR_BEYOND * self.spread.most, "the count is far above any fitted")
        columns = {"prediction": means, "low": low, "high": high, "unusual": unusual}
        return pd.DataFrame(columns, data.index).astype({"unusual": "str"})

    def __repr__(self) -> str:
        """What its predictions mean."""
        response = repr(self.rule.response)
        if self.event is not None:
            response = f"the probability that {response} is {self.event!r}"
        elif "(" in response:
            response += ", on that scale"
        interval = (
            "From low to high is a 95% interval for a new row's own value."
            if self.spread
            else "There is no interval, so low and high are empty."
        )
        return f"This model ({self.method}) predicts {response}. {interval}"

    def to_dict(self) -> dict[str, Any]:
        """The contents of model.json. Raises InputError if the formula cannot be saved."""
        document = Document.model_validate(vars(self) | {"rule": StoredRule.of(self.rule)})
        body = json.loads(json.dumps(document.model_dump(exclude_defaults=True)))
        return {"format": FORMAT, "version": VERSION, "sha256": _digest(body), **body}

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. Only an earlier model is ever replaced."""
        text = json.dumps(self.to_dict(), ensure_ascii=False, separators=(",", ":"))
        with replacing(Path(path), _read, "a saved model") as scratch:
            scratch.write_text(text + "\n", "utf-8")

    @classmethod
    def from_dict(cls, content: dict[str, Any], name: str) -> Self:
        body = {k: v for k, v in content.items() if k not in ("format", "version", "sha256")}
        if isinstance(version := content.get("version"), int) and version > VERSION:
            raise InputError(
                f"{name} was saved by a newer collinear (format {version}; this one reads "
                f"{VERSION}). Upgrade collinear-utils, or save the model again."
            )
        try:
            if version != VERSION or content.get("sha256") != _digest(body):
                raise ValueError("it has changed since it was saved")
            document = Document.model_validate(body)
            rule, region = document.rule.restored(), document.region
            if not len(region.terms) == len(region.low) == len(region.high) == len(rule.coef):
                raise ValueError("the ranges do not match the columns")
        except ValueError as error:
            raise InputError(f"{name} is damaged: {cause_of(error)}. Save it again.") from error
        return cls(document.method, document.event, rule, document.spread, region)


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model that `Fit.save` or a report wrote. No code in the file is run.

    Parameters
    ----------
    path : path
        Such as "reports/model.json".

    Returns
    -------
    Model
        With `predict`, `predict_interval` and `save`.
    """
    file = Path(path).expanduser()
    return Model.from_dict(_read(file), file.name)


def _read(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"There is no file {str(file)!r}.")
    check_bytes(file.name, file.stat().st_size)
    try:
        content = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is damaged, or not a saved model: it is not JSON."
        ) from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{file.name} is not a saved model. A report writes one as model.json.")
    return content


def _digest(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


@contextmanager
def replacing(path: Path, recognise: Callable[[Path], object], kind: str) -> Iterator[Path]:
    """A scratch file that becomes `path`, whole. A file already there must pass `recognise`."""
    path = path.expanduser().resolve()
    try:
        free = not path.exists() or (path.is_file() and recognise(path))
    except InputError:
        free = False
    if not free:
        raise InputError(f"{str(path)!r} is there already, and is not {kind}. Give another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)
