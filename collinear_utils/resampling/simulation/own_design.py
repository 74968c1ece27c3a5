"""Which method recovers the truth on a real table's predictors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from joblib import cpu_count

from collinear_utils.arrays import Floats
from collinear_utils.estimators.base import Estimator
from collinear_utils.linalg.blocks import Blocks
from collinear_utils.linalg.decomposition import Decomposition
from collinear_utils.resampling.simulation.run import run_replicates
from collinear_utils.resampling.simulation.scenarios import FixedDesignScenario
from collinear_utils.resampling.simulation.summary import by_method

# Each kind of truth suits a different method, so that none is favoured by construction.
TRUTHS = ("all matter", "few matter", "shared patterns", "contrasts")
LEAST_SIGNAL = 0.05


def recovery_table(
    blocks: Blocks, sigma: float, estimators: Mapping[str, Estimator], reps: int, seed: int
) -> pd.DataFrame:
    """Summaries by truth and method, against the first, at the table's own noise and signal."""
    problem, rng = blocks.decompose(), np.random.default_rng(seed)
    variance = problem.scale[0, -1] ** 2
    signal = max(variance - sigma**2, LEAST_SIGNAL * variance)
    tables = {}
    for kind in TRUTHS:
        scenario = FixedDesignScenario(
            blocks, _slopes(problem, kind, signal, 10 * reps, rng), sigma
        )
        run = run_replicates(
            scenario, list(estimators.values()), reps, seed, workers=min(cpu_count(), 4)
        )
        tables[kind] = by_method(run, sigma, list(estimators), 0).filter(
            regex="^(coef|prediction)_mse"
        )
    return pd.concat(tables, names=["truth"])


def _slopes(
    problem: Decomposition, kind: str, signal: float, count: int, rng: np.random.Generator
) -> Floats:
    """(count, p) random standardised slopes, each giving fitted values of variance `signal`."""
    spectrum, p = problem.spectrum, problem.z.shape[1]
    slopes = rng.standard_normal((count, p))
    if kind == "few matter":
        few = int(np.clip(min(p, problem.rows[0]) // 5, 1, 10))
        slopes *= rng.permuted(np.tile(np.arange(p) < few, (count, 1)), axis=1)
    elif kind != "all matter":
        weights = spectrum.eigenvalues[0] if kind == "shared patterns" else spectrum.inverse[0]
        slopes = slopes @ spectrum.directions[0].T * weights @ spectrum.directions[0]
    variance = ((slopes @ problem.z[0]) ** 2).sum(axis=1, keepdims=True)
    return np.asarray(slopes * np.sqrt(signal / np.maximum(variance, 1e-300)))
