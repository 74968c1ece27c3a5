"""Formats that declare their own types: Arrow's, SPSS's, Stata's and SAS's."""

import re
from pathlib import Path

import pandas as pd

from collinear_utils.limits import check_shape
from collinear_utils.reading.account import Account, Note
from collinear_utils.reading.frames import from_arrow
from collinear_utils.reading.names import find_columns, listed
from collinear_utils.reading.numbers import FEW_LABELS
from collinear_utils.reading.options import ReadOptions

ARROW = {".parquet": "parquet", ".pq": "parquet", ".feather": "feather", ".arrow": "feather"}
STATISTICAL = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".xpt": "xport"}
STATISTICAL |= {".sas7bdat": "sas7bdat"}
_SCALE = r"(?i)\b(?:(?:dis)?agree|very|somewhat|never|often|poor|good|low|high|(?:dis)?satisfied)\b"
_NO_ANSWER = r"(?i)refus|n.t know|no answer|not applicable|missing|^(?:dk|n/?a)$"


def read_arrow(path: Path) -> pd.DataFrame:
    from pyarrow import dataset, default_memory_pool

    source = dataset.dataset(
        path, format=ARROW.get(path.suffix.lower(), "parquet"), partitioning="hive"
    )
    check_shape(source.count_rows(), len(source.schema))
    table = from_arrow(source.to_table(), self_destruct=True)
    default_memory_pool().release_unused()
    return table


def read_statistical(path: Path, options: ReadOptions, account: Account) -> pd.DataFrame:
    """A labelled scale stays numeric; a nominal variable becomes a factor in code order."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{STATISTICAL[path.suffix.lower()]}")
    _, about = read(str(path), metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    table, about = read(str(path))
    missing, numeric = listed(options["missing"]), find_columns(options["numeric"], list(table))
    for name, codes in table.items():
        labels, measure = (
            about.variable_value_labels.get(name, {}),
            about.variable_measure.get(name),
        )
        if not labels and (measure != "nominal" or codes.nunique() > FEW_LABELS):
            continue
        spelt = {code: str(code).removesuffix(".0") for code in sorted(codes.dropna().unique())}
        levels = {c: labels.get(c, own) for c, own in spelt.items()}
        levels = {c: own for c, own in levels.items() if not {own, spelt[c]} & {*missing, ""}}
        if len(set(levels.values())) < len(levels):
            levels = {code: f"{own} ({spelt[code]})" for code, own in levels.items()}
        text, share = codes.map(levels), len(levels.keys() & labels) / max(len(levels), 1)
        scale = sum(bool(re.search(_SCALE, own)) for own in levels.values()) >= 2
        nominal = measure == "nominal" and (share > 0.5 or len(levels) <= FEW_LABELS)
        factor = nominal or (measure in (None, "unknown") and share == 1 and not scale)
        if name not in numeric and (factor or codes.dtype.kind == "O"):
            table[name] = pd.Categorical(text, list(levels.values()))
            account.notes.append(Note("nominal", name))
        else:
            table[name] = codes.where(text.notna())
            account.written[name] = levels
            silent = tuple(own for own in levels.values() if re.search(_NO_ANSWER, own))
            account.notes.append(Note("no answer" if silent else "scale", name, silent))
    return pd.DataFrame(table).replace("", None)  # these formats have no other gap for text
