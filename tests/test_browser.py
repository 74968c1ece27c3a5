"""The shared HTML in a real browser. Needs Chromium or Chrome on the PATH."""

import base64
import io
import re

import numpy as np
import pandas as pd
import pypdf
import pytest
from helpers import CHROMIUM, needs_chromium, pdf_text, write_notebook
from playwright.sync_api import sync_playwright

import collinear_utils as cu
from collinear_utils.cli import main
from collinear_utils.display.table import Table
from collinear_utils.render.document import Document, Tabular
from collinear_utils.render.html import write_html

pytestmark = needs_chromium
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
CELLS = (
    "# Awkward tables\n\nSee [the fold](#folded).",
    """import collinear_utils as cu, numpy as np, pandas as pd
names = [f"average_monthly_household_{i}_electricity_use_in_kilowatt_hours" for i in "abc"]
wide = pd.DataFrame(np.arange(90).reshape(3, 30) + 10000, names).add_prefix("column")
cu.show(wide, "Wide.", anchor="wide")
cu.show(cu.diagnose(cu.load_dataset("seatpos"), "hipcenter").plot_correlations(), "Small type.")
cu.show(wide + 10000, "Folded.", folded=True, anchor="folded")
cu.show(pd.DataFrame({"v": range(40000, 40099)}), "Long.", most_rows=60)
merged = (wide + 20000).set_axis(pd.MultiIndex.from_product([["a", "b"], range(15)]), axis=1)
merged""",
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = tmp_path_factory.mktemp("browser")
    assert main(["study", "boston", "-prepeats=1", f"--out={out}"]) == 0
    return (out / "boston.html").as_uri()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    source = write_notebook(out / "in/a study.ipynb", *CELLS)
    assert main(["build", str(source.parent), f"--out={out}"]) == 0
    return out


@pytest.fixture
def phone(browser, site):
    page = browser.new_page(**PHONE)
    page.goto((site / "a study.html").as_uri())
    return page


@pytest.fixture
def browser():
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


def test_slider_agrees_with_its_readout_after_back_and_suits_a_finger(browser, report):
    page = browser.new_page(**PHONE)
    page.goto(report)
    slider, penalty = page.locator(".slider input").first, page.locator(".slider dd").first
    readouts = {slider.input_value(): penalty.inner_text()}
    slider.press("End")
    readouts[slider.input_value()] = penalty.inner_text()
    assert len(set(readouts.values())) == 2
    page.goto("about:blank")
    page.go_back()
    assert penalty.inner_text() == readouts[slider.input_value()]
    assert slider.get_attribute("aria-valuetext").startswith(f"Penalty {penalty.inner_text()}")
    assert slider.bounding_box()["height"] >= 44


def test_links_lead_to_the_index_and_back(phone, site):
    assert phone.get_by_role("link", name="PDF").evaluate("a => a.href") == (
        (site / "a study.pdf").as_uri()
    )
    phone.get_by_role("link", name="All reports").click()
    phone.wait_for_url((site / "index.html").as_uri())
    assert phone.locator(".thumbnail img").evaluate("image => image.naturalWidth") > 0
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.get_by_role("link", name="Awkward tables").click()
    phone.wait_for_url((site / "a study.html").as_uri())


@pytest.mark.parametrize("from_outside", [False, True])
def test_a_link_opens_the_fold_and_lands_on_it(phone, from_outside):
    table, address = phone.locator("#folded table"), phone.url
    assert not table.is_visible()
    if from_outside:
        phone.goto("about:blank")
        phone.goto(f"{address}#folded")
    else:
        phone.get_by_role("link", name="the fold").click()
    table.wait_for(state="visible")
    assert 0 <= phone.locator("#folded").bounding_box()["y"] < 50


def test_a_tap_makes_the_smallest_label_legible(phone):
    image = phone.locator(".picture img")
    svg = base64.b64decode(image.get_attribute("src").partition(",")[2]).decode()
    smallest = min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", svg)))
    units = float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
    assert image.bounding_box()["width"] < 390
    image.tap()
    assert smallest * image.bounding_box()["width"] / units >= 11
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.get_by_role("button", name="Fit to screen").tap()
    assert image.bounding_box()["width"] < 390


def test_long_names_wrap_and_stay_in_view(phone):
    cells = phone.locator("#wide tbody tr").first.locator("td")
    phone.locator("#wide .scroll").evaluate("box => box.scrollLeft = box.scrollWidth")
    first, last = cells.first.bounding_box(), cells.last.bounding_box()
    assert first["x"] >= 0 and first["width"] < 390 / 2
    assert first["x"] + first["width"] <= last["x"] <= 390 - last["width"]


def test_printing_keeps_each_caption_with_its_table(browser):
    lengths = np.random.default_rng(0).integers(1, 40, 60)
    tables = [Table(pd.DataFrame({"v": range(rows)}), "Caption.").data() for rows in lengths]
    elements = [Tabular(table, label="Table") for table in tables]
    page = browser.new_page()
    page.set_content(write_html(Document("T", None, "", elements, [])).decode())
    pages = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    texts = ["".join(each.extract_text().split()) for each in pages]
    assert sum(text.count("Caption.V0") for text in texts) == len(tables)


def test_printing_loses_no_column_and_no_folded_row(phone, tmp_path):
    phone.pdf(path=tmp_path / "printed.pdf", format="A4", margin={"left": "2cm", "right": "2cm"})
    text = pdf_text(tmp_path / "printed.pdf")
    for start in 10000, 20000, 30000, 40000:
        assert all(str(value) in text for value in range(start, start + 90)), start
    assert text.count("10089") == text.count("40000") == 1
    assert not phone.locator("#folded table").is_visible() and not phone.locator(".panels").count()
