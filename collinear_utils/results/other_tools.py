"""Code that repeats a fit in statsmodels or scikit-learn, as `other`."""

from importlib.metadata import version

import numpy as np
import pandas as pd

from collinear_utils.design.build import Design
from collinear_utils.design.encoding import MainEffects
from collinear_utils.display.markup import code_block
from collinear_utils.limits import MAX_LEVELS
from collinear_utils.results.fits import Fit

UNPENALISED = ("ols", "stepwise", "drop_vif")
PENALISED = ("ridge", "lasso", "elastic_net")
SCALER = "sklearn.preprocessing.StandardScaler"


def in_other_tools(fit: Fit) -> list[str]:
    """A sentence and the code, or just a sentence if neither library has the model."""
    if lacking := _lacking(fit):
        return [f"Neither statsmodels nor scikit-learn fits {lacking} as this report does."]
    unpenalised = _is_unpenalised(fit)
    if fit.family == "poisson" and not unpenalised and _strengths(fit)[1]:
        return [
            "Neither scikit-learn nor statsmodels can repeat it: one has no Poisson lasso, and the "
            "other's may stop short of the optimum."
        ]
    tool = "statsmodels" if unpenalised else "scikit-learn"
    imports, steps = _statsmodels(fit) if unpenalised else _scikit_learn(fit)
    same = "slopes" if fit.rank == len(fit.coef) or not unpenalised else "fitted values"
    caveat = " (but not the same errors)" * (fit.method == "ols" and same == "slopes")
    caveat += ", unless it warns that it did not converge" * any("tol=" in step for step in steps)
    arrays = _from_table(fit) if _is_plain_table(fit.design) else _from_model(fit)
    imports = ["import pandas as pd"] * any("pd." in line for line in arrays) + imports
    source = "\n".join([*imports, "", *arrays, *steps])
    return [f"The same {same} in {tool}{caveat}:", code_block(source, "python")]


def _is_unpenalised(fit: Fit) -> bool:
    return fit.method in UNPENALISED or fit.settings.get("penalty") == 0


def _lacking(fit: Fit) -> str:
    design, name = fit.design, fit.words.method(fit.method)
    if getattr(fit, "separating", None):
        return "Firth's regression"
    if design.fixed and not (_is_unpenalised(fit) and sum(map(np.max, design.fixed)) < MAX_LEVELS):
        return f"{name} with these fixed effects"
    if fit.method in ("pcr", "pls"):
        if not fit.settings["components"]:
            return f"{name} with no components"
        return "" if design.weights is None else f"{name} with weights"
    return "" if fit.method in UNPENALISED + PENALISED else name


def _gaps(design: Design) -> list[str]:
    roles = design.roles
    used = [design.response, *design.encoder.levels, *roles.reasons]
    if len(design.rows) == len(design.table):
        return []
    return [name for name in dict.fromkeys(used) if design.table[name].hasnans]


def _is_plain_table(design: Design) -> bool:
    """Whether `dropna` and `get_dummies` give just the rows and columns that were fitted."""
    encoder, table = design.encoder, design.table
    if not isinstance(encoder.expansion, MainEffects) or design.response not in table:
        return False
    dtypes = table.dtypes.to_dict()
    for name in [design.response, *encoder.levels]:
        kind, labels = dtypes[name].kind, encoder.levels.get(name)
        if kind in "mM" or name.isdecimal():  # which may have been a number
            return False
        if name == design.response and kind == "O":
            labels = design.outcomes
        if labels and kind == "O":
            numbers = pd.to_numeric(pd.Series(labels), errors="coerce").dropna()
            unused = len(pd.Categorical(design.cells(name)).categories) > len(labels)
            if unused or not numbers.is_unique or (name == design.response and len(numbers)):
                return False
    complete = table[_gaps(design)].notna().all(axis=1)
    return encoder.kept is None and complete.sum() == len(design.rows)


def _from_table(fit: Fit) -> list[str]:
    design, roles, gaps = fit.design, fit.design.roles, _gaps(fit.design)
    levels, rows = design.encoder.levels, "rows" if gaps else "data"
    chosen = [*(fit.selected if fit.method in UNPENALISED else levels), *roles.absorb]
    others = design.table.columns.difference(chosen, sort=False).tolist()
    x = f"{rows}.drop(columns={others})" if len(others) < len(chosen) else f"{rows}[{chosen}]"
    if factors := [name for name in chosen if levels.get(name) or name in roles.absorb]:
        x = f"pd.get_dummies({x}, columns={factors}, drop_first=True)"
    y = f"{rows}[{design.response!r}]"
    if design.outcomes:
        event = design.cells(design.response)[design.y == 1].tolist()[0]
        y = f"({y} == {event!r})"
    return [
        *[f"rows = data.dropna(subset={gaps})"] * bool(gaps),
        f"x = {x}.astype(float)",
        f"y = {y}.astype(float)",
        *(f"{key} = {rows}[{name!r}].astype(float)" for key, name in _amounts(design).items()),
    ]


def _from_model(fit: Fit) -> list[str]:
    design = fit.design
    lines = [
        "design = model.design  # the rows used, as numbers",
        "x, y = pd.DataFrame(design.x, columns=design.columns), design.y",
    ]
    if fit.method in UNPENALISED and not fit.coef.all():
        lines.append("x = x.loc[:, model.coef != 0]")
    if design.fixed:
        lines += [
            "levels = pd.DataFrame(design.fixed).T.astype(str)",
            "x = x.join(pd.get_dummies(levels, drop_first=True, dtype=float))",
        ]
    amounts = _amounts(design).items()
    return lines + [f"{key} = design.cells({name!r}).to_numpy(float)" for key, name in amounts]


def _amounts(design: Design) -> dict[str, str]:
    columns = {"w": design.roles.weights, "exposure": design.roles.exposure}
    return {variable: name for variable, name in columns.items() if name}


def _strengths(fit: Fit) -> tuple[float, float]:
    return fit.settings["penalty"], fit.settings.get("l1_ratio", float(fit.method != "ridge"))


def _statsmodels(fit: Fit) -> tuple[list[str], list[str]]:
    design, imports = fit.design, ["import statsmodels.api as sm"]
    weighted = design.weights is not None
    if design.is_linear:
        call = "WLS(y, sm.add_constant(x), w)" if weighted else "OLS(y, sm.add_constant(x))"
        return imports, [f"other = sm.{call}.fit()"]
    options = [f"sm.families.{fit.family.title()}()", *["var_weights=w / w.mean()"] * weighted]
    options += ["exposure=exposure"] * (design.offset is not None)
    return imports, [f"other = sm.GLM(y, sm.add_constant(x), {', '.join(options)}).fit()"]


def _scikit_learn(fit: Fit) -> tuple[list[str], list[str]]:
    steps = {SCALER: ""} | _estimators(fit)
    names = [path.rpartition(".")[2] for path in steps]
    calls = [f"{name}({options})" for name, options in zip(names, steps.values(), strict=True)]
    weights, y = dict.fromkeys(names if fit.design.roles.weights else (), "w"), "y"
    if weights and fit.family == "binomial":
        weights[names[-1]] = "w / w.max()"  # saga's steps can diverge on weights above 1
    if fit.design.offset is not None:
        weights[names[-1]], y = " * ".join(_amounts(fit.design)), "y / exposure"
    arguments = ["x", y, *(f"{name.lower()}__sample_weight={w}" for name, w in weights.items())]
    return [*map(_import, sorted([*steps, "sklearn.pipeline.make_pipeline"]))], [
        f"other = make_pipeline({', '.join(calls)})",
        f"other.fit({', '.join(arguments)})  # slopes are per SD",
    ]


def _estimators(fit: Fit) -> dict[str, str]:
    """Each step's class, and its arguments."""
    if fit.method == "pls":
        return {"sklearn.cross_decomposition.PLSRegression": f"{fit.settings['components']}"}
    if fit.method == "pcr":
        return {
            "sklearn.decomposition.PCA": f"{fit.settings['components']}, svd_solver='full'",
            "sklearn.linear_model.LinearRegression": "",
        }
    penalty, l1_ratio = _strengths(fit)
    total = "len(y)" if fit.design.weights is None else "w.sum()"
    summed, patience = f"{penalty:.10g} * {total}", "tol=1e-9, max_iter=10**5"
    if fit.family == "poisson":
        rates = f"{summed} / sum({' * '.join(_amounts(fit.design))})"
        alpha = f"{penalty:.10g}" if fit.design.offset is None else rates
        return {"sklearn.linear_model.PoissonRegressor": f"alpha={alpha}, {patience}"}
    if fit.family == "binomial":
        summed += " / w.max()" * (fit.design.weights is not None)
        solver = f"l1_ratio={l1_ratio:.10g}, solver='saga'" if l1_ratio else "solver='newton-cg'"
        if l1_ratio and tuple(map(int, version("scikit-learn").split(".")[:2])) < (1, 8):
            solver += ", penalty='elasticnet'"
        return {
            "sklearn.linear_model.LogisticRegression": f"C=1 / ({summed}), {solver}, {patience}"
        }
    if l1_ratio == 0:
        return {"sklearn.linear_model.Ridge": summed}
    if l1_ratio == 1 and fit.design.weights is None:  # exact, where coordinate descent stalls
        return {"sklearn.linear_model.LassoLars": f"{penalty:.10g}, max_iter=10**5"}
    arguments = f"{penalty:.10g}, l1_ratio={l1_ratio:.10g}, {patience}"
    return {"sklearn.linear_model.ElasticNet": arguments}


def _import(path: str) -> str:
    module, _, name = path.rpartition(".")
    return f"from {module} import {name}"
