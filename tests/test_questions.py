"""One effect, spectra, the complete table, the methods paragraph, and what a report calls
things."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from helpers import standardised, table, words
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression

import collinear_utils as cu
from benchmarks import double_selection
from collinear_utils.display.parts import Picture
from collinear_utils.display.table import Table


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


def trial(n=200):
    """dose is tangled with weight, a with b, and alone with nothing."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(n, 5)), columns=["dose", "weight", "a", "b", "alone"])
    data = data.eval("weight = dose + 0.3 * weight").eval("b = a + 0.2 * b")
    return data.assign(y=data["dose"] + data["weight"] + data["alone"] + rng.normal(size=n))


def ols(data, columns):
    return sm.OLS(data["y"], sm.add_constant(data[columns])).fit()


def test_the_answer_opens_with_the_effect_and_its_partner():
    data = trial()
    analysis = cu.analyse(data, "y", focus="Dose", errors="classical", methods=["ridge"])
    focus, whole = analysis.focus, ols(data, data.columns[:-1])
    assert words(analysis).startswith("Where `dose` is 1 higher") and list(focus.partners) == [
        "weight"
    ]
    assert_allclose(focus.table.loc["dose", ["low", "high"]], whole.conf_int().loc["dose"])
    unwidened = np.sqrt(whole.scale / (200 * data["dose"].var(ddof=0)))
    assert f"{whole.bse['dose'] / unwidened:.1f} times as wide" in focus.summary
    for row, gone in [("Without weight", ["weight"]), ("Without group A", ["a", "b"])]:
        smaller = ols(data, data.columns[:-1].drop(gone))
        assert_allclose(
            focus.moves.loc[row], [smaller.params["dose"], *smaller.conf_int().loc["dose"]]
        )
    assert len(focus.plot().get_yticklabels()) == 3


def test_tangled_controls_do_not_matter():
    assert "Only the controls are tangled" in cu.analyse(trial(), "y", focus="alone").focus.summary


def test_a_logistic_effect_is_refitted_without_its_partner():
    data = trial(500).eval("y = y > 0")
    moves = cu.analyse(data, "y", focus="dose").focus.moves
    smaller = cu.fit(data, "y", exclude="weight").table.loc["dose"]
    assert_allclose(moves.loc["Without weight"], smaller[moves.columns], rtol=1e-7)


def test_a_factor_is_one_effect():
    data = trial().assign(arm=[*"abcd"] * 50)
    data["y"] += data["arm"] == "c"
    focus = cu.analyse(data, "y", focus="arm").focus
    assert "`arm` matters" in focus.summary and len(focus.table) == 3 and "arm c" in repr(focus)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"focus": "dosage"}, "Did you mean 'dose'"),
        ({"focus": ["a", "b"]}, "one term"),
        ({"focus": "a", "exclude": "a"}, "because you excluded it"),
    ],
)
def test_a_bad_focus_is_refused(options, message):
    with pytest.raises(cu.InputError, match=message):
        cu.analyse(trial(), "y", **options)


def test_double_selection_keeps_what_drives_the_focus():
    design = "Four controls that drive the focus, 60 x 120"
    data = double_selection.sample(design, np.random.default_rng(1))
    focus = cu.analyse(data, "y", focus="dose", exclude="site").focus
    assert {"x3", "x20", "x41", "x77"} <= set(
        focus.selected
    ) and "double selection" in focus.summary
    assert focus.table["estimate"].item() == pytest.approx(
        ols(data, ["dose", *focus.selected]).params["dose"]
    )
    assert double_selection.runs_of(design, 20)["covered"].mean() >= 0.8


def visible(part):
    data = part.data()
    cells = data["columns"][0]["cells"]
    return [cells[i] for i in data.get("shown", range(len(cells)))]


def test_every_coefficient_is_there_and_pinned_terms_are_never_cut():
    data = table(400, 60, 0.95).assign(idle=np.sin(np.arange(400)), spare=np.cos(np.arange(400)))
    data["y"] += 30 * data.iloc[:, :60].sum(axis=1)
    analysis = cu.analyse(data, "y", focus="idle", keep="spare", methods=["ridge"])
    tables = [p for p in analysis.parts() if isinstance(p, Table) and p.frame.index.name == "term"]
    assert len(tables) >= 3 and all({"idle", "spare"} <= set(visible(own)) for own in tables)
    (whole,) = (own for own in tables if own.anchor == "coefficients")
    assert len(whole.frame) == 63 > len(visible(whole)) and visible(whole)[0] == "(Intercept)"
    assert {"estimate", "se", "low", "high", "p_value", "vif"} <= set(whole.frame)


def test_vip_and_loadings_are_those_of_scikit_learn():
    data = table(30, 50)
    x, y, _ = standardised(data)
    theirs, ours = PLSRegression(3, scale=False).fit(x, y), cu.fit(data, "y", "pls", components=3)
    explained = (theirs.x_scores_**2).sum(axis=0) * theirs.y_loadings_[0] ** 2
    assert_allclose(ours.vip, np.sqrt(50 * theirs.x_weights_**2 @ explained / explained.sum()))
    assert_allclose(ours.loadings.abs(), np.abs(np.corrcoef(x.T, theirs.x_scores_.T)[:50, 50:]))


def test_spectra_get_curves_in_place_of_long_tables():
    meats = cu.load_dataset("meats").drop(columns=["water", "protein"]).iloc[:, ::-2]
    analysis = cu.analyse(meats, "fat", methods=["pls"])
    parts = list(analysis.parts())
    pictures = [part for part in parts if isinstance(part, Picture)]
    (lead,) = (part for part in pictures if part.lead)
    assert_allclose(lead.draw().lines[0].get_ydata(), analysis.model.standardised_coef)
    assert all(
        any(word in part.caption for part in pictures) for word in ("importance", "loadings")
    )
    assert max(len(visible(part)) for part in parts if isinstance(part, Table)) <= 10
    assert (
        not cu.diagnose(table(200, 50, 0.99), "y").is_spectral
        and cu.diagnose(table(20, 50), "y").is_spectral
    )


def test_the_methods_paragraph_says_what_was_run_and_cites_just_that():
    data = trial().assign(site=np.arange(200) % 20).eval("y = y > 0")
    methods = cu.analyse(data, "y", groups="site", methods=["lasso", "pls"]).to_dict()["methods"]
    text = methods["paragraph"]
    assert all(
        said in text for said in ("logistic", "20 clusters", "log loss", "the lasso", "stratified")
    )
    assert not any(unsaid in text for unsaid in ("ridge", "PLS", "Firth", "least squares"))
    listed = {tuple(re.match(r"(.*?) \((\d+)\)", line).groups()) for line in methods["references"]}
    assert listed == set(re.findall(r"\(([A-Z][^()]*) (\d{4})\)", text))


def test_levels_are_named_as_people_say_them():
    data = (
        table(90, 2)
        .assign(year=[1970.0, 1971, 1972] * 30, kind=[*"ab"] * 45)
        .rename(columns={"x1": "t[1]"})
    )
    analysis = cu.analyse(data, "y ~ `t[1]` + C(year) + x0 * kind", methods=["ridge"])
    drawn = {label.get_text() for label in analysis.explanation.plot().get_yticklabels()}
    assert drawn == {"t[1]", "year 1971", "year 1972", "x0", "kind b", "x0:kind b"}
    assert "1971.0" not in repr(analysis)


def test_the_slopes_are_drawn_by_group_for_a_standard_deviation():
    data = trial()
    explanation = cu.analyse(data, "y").explanation
    ax = explanation.plot()
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert list(explanation.table["group"][names]) == [*"AABB", ""]
    expected = explanation.table.loc[names[0], ["low", "high"]] * data[names[0]].std(ddof=0)
    assert_allclose(ax.lines[0].get_xdata(), expected.astype(float))


def test_the_map_has_a_row_for_each_tangled_term_and_joins_each_group():
    arcs, dots = cu.diagnose(trial(), "y").plot_tangles()
    assert {label.get_text() for label in dots.get_yticklabels()} == {"dose", "weight", "a", "b"}
    assert sorted(sorted(np.round(line.get_ydata()[[0, -1]])) for line in arcs.lines) == [
        [0, 1],
        [2, 3],
    ]


def test_one_odd_row_does_not_chain_two_groups():
    data = trial(600).assign(kind=["z", *np.resize([*"uvw"], 599)])
    data.loc[0, ["weight", "b"]] += 5
    assert sorted(g.members for g in cu.diagnose(data, "y").groups) == [
        ["a", "b"],
        ["dose", "weight"],
    ]


def test_series_that_merely_grow_together_restate_nothing():
    rng = np.random.default_rng(0)
    series = pd.DataFrame(
        (2 + rng.normal(size=(120, 3))).cumsum(axis=0), columns=["y", "gdp", "people"]
    )
    assert series.corr().min(axis=None) > 0.99 and not cu.diagnose(series, "y").restating
    leaky = series.assign(taxed=(1.2 * series["y"]).round(1))
    assert list(cu.diagnose(leaky, "y").restating) == ["taxed"]
    assert not cu.diagnose(cu.load_dataset("longley"), "GNP").restating


def test_a_logistic_group_moves_as_it_does_in_the_table():
    data = trial(500).eval("y = y > 0")
    effect = cu.analyse(data, "y").group_effects[-1]
    partner = ({"dose", "weight"} - {effect.anchor}).pop()
    assert effect.along[partner] == pytest.approx(
        np.polyfit(data[effect.anchor], data[partner], 1)[0]
    )


def test_a_focus_in_powers_and_products_is_averaged_over_the_rows():
    data = trial().eval("dose = dose + 10").assign(arm=[*"ab"] * 100)
    formula = "y ~ dose * arm + I(dose**2) + alone"
    theirs = smf.ols(formula, data).fit()
    changes = {
        "dose": [{"dose": data["dose"] + step} for step in (-0.5, 0.5)],
        "arm": [{"arm": "a"}, {"arm": "b"}],
    }
    for term, (before, after) in changes.items():
        focus = cu.analyse(data, formula, focus=term).focus
        expected = (
            theirs.predict(data.assign(**after)) - theirs.predict(data.assign(**before))
        ).mean()
        assert focus.table["estimate"].item() == pytest.approx(expected) and focus.vif < 2
        assert "averaged over the rows" in focus.summary
    assert "no effect by itself" in cu.analyse(data, formula, focus="dose:arm").focus.summary


def test_a_lag_is_held_fixed_like_any_other_control():
    data = trial().assign(t=range(200))
    analysis = cu.analyse(data, "y ~ dose + lag(dose)", time="t", focus="dose")
    assert analysis.focus.table["estimate"].item() == pytest.approx(
        analysis.trust["estimate"]["dose"]
    )
    assert "averaged" not in analysis.focus.summary


def test_code_is_printed_as_it_is():
    assert "'y ~ dose + I(dose**2)'" in repr(cu.fit(trial(), "y ~ dose + I(dose**2)").review())


def test_a_cut_list_of_moves_keeps_the_largest():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 12))).add_prefix("part")
    data["part11"] *= 5
    data["whole"] = data.sum(axis=1) + 0.1 * rng.normal(size=400)
    data["y"] = data["whole"] + rng.normal(size=400)
    assert "Moving with it means `part11` by" in words(cu.analyse(data, "y").explanation)
