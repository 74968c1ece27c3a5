"""Tables and notebooks that several test files use."""

import json
import os
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pypdf
import pytest
from bs4 import BeautifulSoup

from collinear_utils.cli import main
from collinear_utils.estimators.catalogue import CATALOGUE

ROOT = Path(__file__).parent.parent
METHODS = list(CATALOGUE)
R = json.loads((ROOT / "tests/r/answers.json").read_text())
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
needs_chromium = pytest.mark.skipif(not (CHROMIUM or os.environ.get("CI")), reason="no Chromium")


def table(n=60, p=5, rho=0.9, seed=0, noise=1.0):
    """Equally correlated predictors x0, x1, ... and a response y."""
    rng = np.random.default_rng(seed)
    x = np.sqrt(1 - rho) * rng.normal(size=(n, p)) + np.sqrt(rho) * rng.normal(size=(n, 1))
    beta = rng.normal(size=p) * (np.arange(p) < 6)
    return pd.DataFrame(x).add_prefix("x").assign(y=x @ beta + noise * rng.normal(size=n))


def standardised(data, target="y"):
    """Predictors scaled with divisor n, the centred response, and the scales."""
    x = data.drop(columns=target).to_numpy(float)
    scale = x.std(axis=0)
    return (x - x.mean(axis=0)) / scale, (data[target] - data[target].mean()).to_numpy(), scale


def write_notebook(path, *sources, parameters=None):
    """Sources that start with "# " or "## " become Markdown cells."""
    v4 = nbformat.v4
    cells = [
        (v4.new_markdown_cell if s.startswith(("# ", "## ")) else v4.new_code_cell)(s)
        for s in sources
    ]
    if parameters:
        cells.insert(1, v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}))
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def collinear(*arguments):
    return main([str(argument) for argument in arguments])


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def words(result):
    return " ".join(repr(result).split())


def pdf_text(path):
    return " ".join(" ".join(p.extract_text() for p in pypdf.PdfReader(path).pages).split())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
