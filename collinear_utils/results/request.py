"""The arguments that `fit`, `compare` and `analyse` share, checked and put in internal form."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from collinear_utils.arrays import Ints
from collinear_utils.design.build import Design, build_design
from collinear_utils.design.columns import as_numbers, find_column
from collinear_utils.design.spec import ValidatedSpec
from collinear_utils.errors import InputError, check_count
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.options import completed
from collinear_utils.resampling.splits import Validation


def generator(seed: int) -> np.random.Generator:
    check_count("seed", seed, 0)
    return np.random.default_rng(seed)


def decompose(design: Design) -> Decomposition:
    return Blocks.read(design.x[None], design.y[None], design.terms).decompose()


def prepare(
    data: pd.DataFrame, target: Hashable, options: Mapping[str, Any]
) -> tuple[Design, Validation]:
    spec: ValidatedSpec = completed(ValidatedSpec, options)
    folds, groups, time = spec["folds"], spec["groups"], spec["time"]
    if groups is not None and time is not None:
        raise InputError("Folds can follow groups or time, not both.")
    reserved = [name for name in (groups, time) if name is not None]
    if not all(np.isscalar(name) for name in reserved):
        raise InputError("groups and time each take the name of a column.")
    design = build_design(
        data,
        target,
        predictors=spec["predictors"],
        exclude=spec["exclude"],
        categorical=spec["categorical"],
        reserved=reserved,
    )
    if np.ndim(folds) > 0:
        folds = _fold_numbers(folds, design)
    unit = _units(design, reserved[0], ordered=time is not None) if reserved else None
    return design, Validation(len(design.y), folds, unit, ordered=time is not None)


def _fold_numbers(labels: Any, design: Design) -> Ints:
    index = design.table.index
    if np.shape(labels) != (len(index),):
        raise InputError(f"folds needs one label for each of the {len(index)} rows.")
    if isinstance(labels, pd.Series) and labels.index.is_unique and index.isin(labels.index).all():
        labels = labels.loc[index]
    numbers = pd.factorize(np.asarray(labels)[design.rows], sort=True)[0]
    if (numbers < 0).any():
        raise InputError("Some rows have no fold label.")
    return numbers.astype(np.int64)


def _units(design: Design, column: Hashable, *, ordered: bool) -> Ints:
    name = find_column(column, design.table.columns.tolist())
    cells = design.table[name].iloc[design.rows]
    if ordered and not getattr(cells.dtype, "ordered", False):
        if (numbers := as_numbers(name, cells)) is None or np.isnan(numbers).any():
            raise InputError(f"Column {name!r} must hold dates or numbers to give the time order.")
        cells = pd.Series(numbers)
    return pd.factorize(cells, sort=True)[0].astype(np.int64)
