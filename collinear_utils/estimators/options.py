"""The methods' own options, as `fit` lists them. Each is a field of the estimators that take it."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from numpy.typing import ArrayLike

from collinear_utils.options import Option


class MethodOptions(TypedDict, total=False):
    penalty: Annotated[
        ArrayLike | None,
        Option("Ridge and the lassos: one value, or candidates. By default it is tuned."),
    ]
    l1_ratio: Annotated[
        float | None, Option("Elastic net and fused lasso: the plain lasso's share of the penalty.")
    ]
    components: Annotated[int | None, Option("PCR and PLS: how many. By default it is tuned.")]
    variance: Annotated[
        float | None, Option("PCR: keep the components that hold this share of the variance.")
    ]
    weighting: Annotated[str, Option("PLS: 'variance', the usual form, or 'equal'.", "variance")]
    rule: Annotated[
        str,
        Option(
            "How to tune: 'min' or 'one_se'. For ridge also 'loo', 'gcv', 'hoerl_kennard', "
            "'hoerl_kennard_baldwin', 'lawless_wang', 'smallest_eigenvalue' or 'vif'.",
            "min",
        ),
    ]
    target_vif: Annotated[float, Option("Ridge with rule='vif': the largest VIF to allow.", 5.0)]
    direction: Annotated[str, Option("Stepwise: 'both', 'forward' or 'backward'.", "both")]
    criterion: Annotated[str, Option("Stepwise: 'aic', 'bic' or 'f'.", "aic")]
    enter: Annotated[float, Option("Stepwise by F: the p-value at which a term enters.", 0.05)]
    remove: Annotated[float, Option("Stepwise by F: the p-value at which a term leaves.", 0.10)]
    threshold: Annotated[float, Option("drop_vif: the largest VIF to allow.", 10.0)]
    keep: Annotated[Sequence[str], Option("Stepwise and drop_vif: terms that must stay.", ())]
    drop: Annotated[Sequence[str], Option("OLS: terms to leave out.", ())]
