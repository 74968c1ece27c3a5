"""Editing in JupyterLab, in a real browser. Needs Chromium or Chrome on the PATH."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from helpers import CHROMIUM, collinear, needs_chromium, pdf_text, write_notebook
from playwright.sync_api import expect, sync_playwright

pytestmark = needs_chromium
PATIENCE = 120_000  # milliseconds; every wait is for a condition, so this costs nothing
EMPTY = "Each finding appears under the cell that computes it."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A JupyterLab of our own, on a free port: its folder, address and token."""
    root, private = tmp_path_factory.mktemp("lab"), tmp_path_factory.mktemp("jupyter")
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(private / name) for name in folders}
    del environment["MPLBACKEND"]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (private / "log").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        process = subprocess.Popen(command, cwd=root, env=environment, stdout=log, stderr=log)
    try:
        while "is running at" not in (private / "log").read_text():
            assert process.poll() is None, (private / "log").read_text()
            time.sleep(0.1)
        about = json.loads(next(private.glob("*/jpserver-*.json")).read_text())
        yield root, about["url"], about["token"]
    finally:
        process.terminate()
        process.wait()


class Lab:
    """One notebook, open in a page."""

    PANEL = "jupyterapp.shell.currentWidget"

    def __init__(self, page, server):
        self.page, (self.root, self.address, self.token) = page, server

    def open(self, name):
        workspace = name.rpartition("/")[2].removesuffix(".ipynb")
        self.page.goto(f"{self.address}lab/workspaces/{workspace}/tree/{name}?token={self.token}")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        self.page.evaluate(f"jupyterapp.restored.then(() => {self.PANEL}.sessionContext.ready)")

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def cell(self, index):
        return self.page.locator(".jp-NotebookPanel:visible .jp-Cell").nth(index)

    def output(self, index):
        return self.cell(index).locator(".jp-OutputArea")

    def type(self, index, source):
        self.cell(index).locator(".cm-content").fill(source)

    def run(self, *indices):
        for index in indices:
            self.page.evaluate(f"{self.PANEL}.content.deselectAll()")
            self.page.evaluate(f"{self.PANEL}.content.activeCellIndex = {index}")
            self.command("notebook:run-cell")

    def run_all(self):
        self.command("notebook:run-all-cells")

    def save(self):
        self.page.evaluate(f"{self.PANEL}.context.save()")

    def reload(self):
        self.save()
        self.page.reload()
        self.wait_for_kernel()


@pytest.fixture
def lab(server):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 1100, "height": 2400})
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        yield Lab(page, server)


def test_answer_box_never_disagrees_with_the_cells_below(lab):
    write_notebook(
        lab.root / "box.ipynb",
        "import collinear_utils as cu\nanswer = cu.Answer()",
        "n = 111",
        "cu.say(f'Evidence {n}.')",
        "answer.headline(f'Found {n}.')",
        "cu.record()",
    )
    lab.open("box.ipynb")
    box = lab.output(0)
    lab.run_all()
    expect(box).to_have_text("Found 111.", use_inner_text=True)

    # A partial rerun, which does not even reach the cell that fills the box.
    lab.type(1, "n = 222")
    lab.run(1, 2, 4)
    expect(lab.output(2)).to_have_text("Evidence 222.", use_inner_text=True)
    expect(box).to_contain_text(EMPTY, use_inner_text=True)
    lab.run_all()
    expect(box).to_have_text("Found 222.", use_inner_text=True)

    # After a reload the kernel lives on, but can no longer reach the box.
    lab.reload()
    lab.type(1, "n = 333")
    lab.run(1, 2, 3)
    expect(lab.output(3)).to_have_text("Found 333.", use_inner_text=True)
    expect(box).to_contain_text(EMPTY, use_inner_text=True)
    lab.run_all()
    expect(box).to_have_text("Found 333.", use_inner_text=True)

    # Nor can it once the notebook has been closed and opened in the same page.
    lab.save()
    lab.command("application:close")
    lab.page.wait_for_selector(".jp-NotebookPanel", state="detached")
    lab.page.evaluate("void jupyterapp.commands.execute('docmanager:open', {path: 'box.ipynb'})")
    expect(lab.output(3)).to_have_text("Found 333.", use_inner_text=True)
    expect(box).to_contain_text(EMPTY, use_inner_text=True)


def test_figures_tables_and_help(lab):
    write_notebook(
        lab.root / "shown.ipynb",
        "import collinear_utils as cu\ncu.show(cu.panels(height=1)[0].plot([1, 2]), 'Ours.')",
        "import seaborn as sns\nsns.histplot([1, 2, 2]);",
        "import pandas as pd\ncu.show(pd.DataFrame({'high': [2019], 'change': [1.5]}))",
        "cu.show",
    )
    lab.open("shown.ipynb")
    lab.run_all()
    expect(lab.output(2).locator("th, td")).to_have_text(["high", "change", "2019", "1.5"])
    for drawn in 0, 1:
        expect(lab.output(drawn).locator("img")).to_have_count(1)
    lab.cell(3).locator(".cm-content").click()
    lab.page.keyboard.press("End")
    lab.page.keyboard.press("Shift+Tab")
    expect(lab.page.locator(".jp-Tooltip")).to_contain_text("statistics : bool")


def test_published_notebook_is_edited_in_one_place_and_rebuilt_by_one_command(lab):
    source = write_notebook(
        lab.root / "original/edited.ipynb",
        "# A study",
        "import collinear_utils as cu, sources\nanswer = cu.Answer()",
        "answer.headline(f'{sources.WORD} {target}.')\ncu.record()",
        parameters="target: str = 'default'",
    )
    (source.parent / "sources").mkdir()
    (source.parent / "sources/__init__.py").write_text("WORD = 'Explains'")
    out = lab.root / "reports"
    assert collinear("study", source, "-ptarget=price", "--out", out) == 0
    lab.open("reports/edited.ipynb")
    expect(lab.cell(2).locator(".cm-content")).to_have_text("target: str = 'price'")
    expect(lab.output(3)).to_have_text("Explains price.", use_inner_text=True)
    lab.type(2, "target: str = 'rent'")
    lab.run_all()
    expect(lab.output(3)).to_have_text("Explains rent.", use_inner_text=True)
    lab.save()
    assert collinear("study", out / "edited.ipynb", "--out", out) == 0
    assert "Explains rent." in pdf_text(out / "edited.pdf")
    assert "rent" in nbformat.read(out / "edited.ipynb", 4).cells[2].source
