"""The options that define a model and its validation."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Any, TypedDict

from collinear_utils.options import COLUMN, COLUMNS, SWITCH, Option

Names = Hashable | Iterable[Hashable]
REMEDIES = ("ridge", "lasso", "elastic_net", "adaptive_lasso", "pcr", "pls", "stepwise", "drop_vif")
ERRORS = ("robust", "classical")
FAMILY_CHOICES = ("gaussian", "binomial", "poisson", "auto")


class Spec(TypedDict, total=False):
    predictors: Annotated[Names | None, Option("Use only these columns.", None, COLUMNS)]
    exclude: Annotated[Names, Option("Leave these columns out.", (), COLUMNS)]
    categorical: Annotated[
        Names, Option("Treat these columns as labels, even if they are numbers.", (), COLUMNS)
    ]
    groups: Annotated[
        Hashable | None,
        Option(
            "Rows that share this column's value are a cluster: errors allow for it, and folds "
            "keep it whole.",
            None,
            COLUMN,
        ),
    ]
    time: Annotated[
        Hashable | None,
        Option(
            "This column orders the rows: errors allow for serial correlation, and later rows are "
            "predicted from earlier ones.",
            None,
            COLUMN,
        ),
    ]
    weights: Annotated[
        Hashable | None,
        Option("This column holds sampling weights. Their scale changes nothing.", None, COLUMN),
    ]
    family: Annotated[
        str | None,
        Option(
            "The model: 'gaussian' (linear), 'binomial' (logistic) or 'poisson'. A response with "
            "two values is binomial unless you say otherwise. 'auto', which a report uses, also "
            "tries Poisson on counts, and absorbs very large factors.",
            None,
            {"choices": FAMILY_CHOICES},
        ),
    ]
    event: Annotated[
        Any,
        Option(
            "Which of a response's two values is the event. By default it is the later in order.",
            None,
            {"metavar": "VALUE"},
        ),
    ]
    exposure: Annotated[
        Hashable | None,
        Option("Poisson: this column holds each count's time or size at risk.", None, COLUMN),
    ]
    absorb: Annotated[
        Names,
        Option("Fixed effects: everything is then measured within these factors.", (), COLUMNS),
    ]
    errors: Annotated[
        str,
        Option(
            "Standard errors: 'robust' to unequal spread, clusters and time, or 'classical', as "
            "R's lm and statsmodels print them.",
            "robust",
            {"choices": ERRORS},
        ),
    ]


class ValidatedSpec(Spec, total=False):
    folds: Annotated[
        Any,
        Option(
            "The folds: a count; in Python also 'loo', 'holdout', 'bootstrap' or row labels.",
            10,
        ),
    ]
    seed: Annotated[int, Option("For folds, resampling and simulation.", 0)]


class TermSpec(Spec, total=False):
    keep: Annotated[
        Names,
        Option(
            "Terms that no method may drop and no table may cut. The lassos cannot promise that, "
            "so they sit out.",
            (),
            COLUMNS,
        ),
    ]
    ordered: Annotated[
        bool,
        Option(
            "The predictors have an order, as wavelengths do: show curves, and add the fused "
            "lasso.",
            False,
            SWITCH,
        ),
    ]


class ComparisonSpec(ValidatedSpec, TermSpec, total=False):
    pass


class DiagnosisSpec(TermSpec, total=False):
    focus: Annotated[
        Hashable | None,
        Option(
            "The one term whose effect you came for. The answer opens with it.",
            None,
            {"metavar": "TERM"},
        ),
    ]
    threshold: Annotated[
        float,
        Option("The VIF from which a predictor's partners are sought.", 5.0, {"type": float}),
    ]


class SubsetSpec(TypedDict, total=False):
    max_correlation: Annotated[
        float,
        Option(
            "For a subset: the largest correlation between kept terms; 1 is no limit.",
            0.7,
            {"type": float},
        ),
    ]
    prefer: Annotated[
        Names, Option("For a subset: terms to keep if they fit, best first.", (), COLUMNS)
    ]


class AnalysisSpec(ComparisonSpec, DiagnosisSpec, SubsetSpec, total=False):
    prune: Annotated[
        bool,
        Option(
            "Also choose a subset under the VIF threshold. No response, or prefer, implies it.",
            False,
            SWITCH,
        ),
    ]
    methods: Annotated[
        Any, Option("The methods to compare with OLS.", REMEDIES, COLUMNS | {"metavar": "METHOD"})
    ]
    simulate: Annotated[
        bool,
        Option(
            "Also simulate which method recovers invented slopes on these predictors.",
            False,
            SWITCH,
        ),
    ]
