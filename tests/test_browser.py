"""The shared HTML in a real browser. Needs Chromium or Chrome on the PATH."""

import pytest
from helpers import CHROMIUM, needs_chromium
from playwright.sync_api import sync_playwright

import collinear_utils as cu
from collinear_utils.cli import main

pytestmark = needs_chromium


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("browser")
    assert main(["study", "boston", "-prepeats=1", f"--out={out}"]) == 0
    return (out / "boston.html").as_uri()


@pytest.fixture
def browser(report):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def test_page_is_offline_fits_a_phone_and_shows_maths(browser, report):
    page, requests, errors = browser.new_page(viewport={"width": 360, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(report)
    assert [url for url in requests if not url.startswith("data:")] == [report] and errors == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("document.fonts.ready.then(f => [...f].map(face => face.status))") == [
        "loaded"
    ]
    numerator, denominator = (
        page.locator("mfrac").first.locator("> *").nth(i).bounding_box() for i in (0, 1)
    )
    assert numerator["y"] + numerator["height"] <= denominator["y"]
    assert not page.locator("details.code pre").first.is_visible()


def test_slider_shows_the_fit_at_its_penalty(browser, report, boston):
    page = browser.new_page()
    page.goto(report)
    assert page.locator(".slider").count() == 2
    figure, tuned = page.locator("figure[data-slider]").first, cu.fit(boston, "medv", "ridge")

    def shown(name):
        return float(figure.locator(f"dt:text-is('{name}') + dd").inner_text().replace("−", "-"))

    assert shown("Penalty") == pytest.approx(tuned.penalty, rel=1e-3)
    start = figure.locator(".cursor").bounding_box()["x"]
    for _ in range(20):
        figure.locator("input").press("ArrowRight")
    assert figure.locator(".cursor").bounding_box()["x"] > start + 50
    model = cu.fit(boston, "medv", "ridge", penalty=[shown("Penalty"), 1e9])
    assert shown("Largest VIF") == pytest.approx(model.vif.max(), rel=2e-3)
    assert shown("Cross-validated MSE") == pytest.approx(model.cv["mse"].min(), rel=2e-3)
    assert shown("rm") == pytest.approx(model.standardised_coef["rm"], rel=5e-3)


def test_figure_stands_without_scripts(browser, report):
    page = browser.new_page(java_script_enabled=False)
    page.goto(report)
    assert (
        page.locator(".slider").count() == 0
        and page.locator("figure[data-slider] img").first.is_visible()
    )
