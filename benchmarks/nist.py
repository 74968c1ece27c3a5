"""Correct digits in the worst coefficient, on NIST's Statistical Reference Datasets.

python -m benchmarks.nist FOLDER

The folder holds NIST's linear regression files, such as Norris.dat; or each as a CSV, with a
certified.json that lists its `parameters` and `coefficients` under its name.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import collinear_utils as cu
from benchmarks import peers
from benchmarks.harness import print_cells, print_header
from collinear_utils.arrays import Floats

CERTIFIED_DIGITS = 15


def problems(folder: Path) -> Iterator[tuple[str, Floats, dict[str, str]]]:
    """Each set's name, its rows with the response first, and its certified coefficients."""
    for path in sorted(folder.glob("*.dat")):
        about, _, rows = path.read_text().rpartition("\nData:")
        certified = dict(re.findall(r"(?m)^ +(B\d+) +(\S+) +\S+ *$", about))
        yield path.stem, np.loadtxt(rows.splitlines()[1:]), certified
    for path in folder.glob("certified.json"):
        for name, about in sorted(json.loads(path.read_text()).items()):
            rows = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
            yield name, rows, dict(zip(about["parameters"], about["coefficients"], strict=True))


def digits(fitted: Floats, certified: Floats) -> str:
    error = np.max(abs(fitted / certified - 1), initial=10.0**-CERTIFIED_DIGITS)
    return "drops a term" if np.isnan(error) else f"{-np.log10(error):.1f}"


def main(folder: Path) -> None:
    ours, theirs = {}, []
    for name, rows, certified in problems(folder):
        if "B0" not in certified:  # our models always have an intercept
            continue
        truth, x = np.array([*certified.values()], float), rows[:, 1:]
        powers = x ** np.arange(1, len(truth)) if x.shape[1] == 1 else x
        data = pd.DataFrame(powers).add_prefix("x").assign(y=rows[:, 0])
        model = cu.fit(data, "y", predictors=list(data)[:-1])
        ours[name] = digits(np.array([model.intercept, *model.coef]), truth)
        if in_r := peers.in_r("stats", "lm", data):
            theirs.append(digits(np.array(in_r.answers["coefficients"]), truth))
    if not ours:
        sys.exit(f"{folder} has none of NIST's linear regression files.")
    print_header("", *ours)
    print_cells("`cu.fit`", *ours.values())
    if theirs:
        print_cells("R's `lm`", *theirs)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
