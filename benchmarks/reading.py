"""Times `read_table` beside `pandas.read_csv`, and checks that they read the same numbers.

python -m benchmarks.reading          every file
python -m benchmarks.reading wide     those whose name contains any of these words
"""

import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import collinear_utils as cu
from benchmarks.harness import duration, print_cells, print_header

ROWS, REPEATS = 200_000, 9


def floats(rows: int = ROWS, columns: int = 20) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(50, 10, (rows, columns))).add_prefix("x")


def mixed(rows: int = ROWS) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    counts = {f"n{top}": rng.integers(0, top, rows) for top in (2, 100, 10**6)}
    return (
        floats(rows, 8)
        .round(3)
        .assign(
            **counts,
            region=rng.choice(["north", "south", "east"], rows),
            shop=rng.choice([f"k{i}" for i in range(40)], rows),
        )
    )


def text(table: pd.DataFrame, gap: str = "") -> str:
    return table.to_csv(index=False, na_rep=gap)


FILES: dict[str, Callable[[], str]] = {
    "floats, 17 digits": lambda: text(floats()),
    "floats, 2 decimals": lambda: text(floats().round(2)),
    "whole numbers": lambda: text((floats() // 10).astype(int)),
    "numbers and labels": lambda: text(mixed()),
    "wide, 2,000 x 400": lambda: text(floats(2_000, 400)),
    "empty cells": lambda: text(floats().round(2).mask(floats() > 65)),
    "NA in every column": lambda: text(floats().round(2).mask(floats() > 65), "NA"),
    "accented labels": lambda: text(mixed().replace("north", "Orléans")),
    "identifiers and times": lambda: text(
        mixed().assign(
            id=[f"P{i:07}" for i in range(ROWS)], at=pd.date_range("2020", periods=ROWS, freq="min")
        )
    ),
    "a footnote": lambda: text(floats().round(2)) + "Source: the survey\n",
    "20,000 rows": lambda: text(mixed(20_000)),
    "500 rows": lambda: text(mixed(500)),
}


def seconds(read: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of processor time on all cores."""
    clock, processor = time.perf_counter(), time.process_time()
    read()
    return time.perf_counter() - clock, time.process_time() - processor


def main(words: list[str]) -> None:
    warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # pandas', of the footnote
    print_header("File", "read_table", "pandas", "Ratio", "Ratio of processor time")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        readers = [partial(cu.read_table, path), partial(pd.read_csv, path)]
        for name, content in FILES.items():
            if words and not any(word in name for word in words):
                continue
            path.write_text(content(), "utf-8")
            table, peer = (read() for read in readers)
            numbers = peer.select_dtypes("number")[: len(table)]
            np.testing.assert_allclose(table[numbers.columns], numbers, rtol=1e-14)
            ours, theirs = np.min([[*map(seconds, readers)] for _ in range(REPEATS)], axis=0)
            ratios = (f"{ratio:.1f}" for ratio in ours / theirs)
            print_cells(name, duration(ours[0]), duration(theirs[0]), *ratios)


if __name__ == "__main__":
    main(sys.argv[1:])
