"""Whatever Jupyter shows of an ordinary notebook, its report shows."""

import pypdf
from helpers import collinear, page, write_notebook


def test_figures_that_follow_ours_still_appear(tmp_path):
    source = write_notebook(
        tmp_path / "n.ipynb",
        "import collinear_utils as cu\n"
        "cu.show(cu.diagnose(cu.load_dataset('cement'), 'y').plot_vif(), 'Ours.')",
        "import seaborn as sns\nsns.histplot([1, 2, 2]);",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    assert collinear("study", source, "--out", tmp_path / "out") == 0
    assert len(page(tmp_path / "out/n.html")("img")) == 3
    assert sum(len(p.images) for p in pypdf.PdfReader(tmp_path / "out/n.pdf").pages) == 2
