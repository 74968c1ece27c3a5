"""The quick way through a large file gives just what reading it all as text gives."""

import pickle

import numpy as np
import pandas as pd
import pytest

import collinear_utils as cu
from collinear_utils.reading import large

HEADER = "x,kind,n,y,who"
ODD_LINES = [
    *("", ",,,,", HEADER, "A remark", "A remark,,,,", ",remark,,,", "1.5,a", "1.5,a,1,2.5,p,extra"),
    *(",a,3,,p", ",a,,,", "2.5,,,,", "NA,NA,NA,NA,NA", "NA,a,1,2.5,p", "1.5,NA,1,2.5,p"),
    *("nan,a,1,2.5,p", "n/a,a,1,2.5,p", "inf,a,1,2.5,p", "about 3,a,1,2.5,p", " 1.5 ,a ,1,+2e3,p"),
    *('"1,234.5",a,1,2.5,p', '1.5,"two\nlines",1,2.5,p', '1.5, "a",1,2.5,p', '1.5,"open,1,2.5,p'),
    *('1.5,"",1,"",p', "1.5,é,1,2.5,p", "1.5,A,1,2.5,p", "1.5,a\0,1,2.5,p", "1.5,a\r2.5,b,1,2.5,p"),
    *("1.5,Total,1,2.5,p", "cm,,kg,m,", "1.5,a,9007199254740993,2.5,p", "1,a,1,2,p"),
]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(large, "LARGE", 0)
    monkeypatch.setattr(large, "BLOCK", 1500)


def table(seed=0, n=300):
    rng = np.random.default_rng(seed)
    columns = [rng.normal(size=n).round(4), rng.choice([*"abc"], n), rng.integers(9, size=n)]
    columns += [rng.normal(50, 9, n).round(2), [f"p{i}" for i in range(n)]]
    return pd.DataFrame(dict(zip(HEADER.split(","), columns, strict=True)))


def lines_of(data, **options):
    return data.to_csv(index=False, lineterminator="\n", **options).splitlines()


def outcome(path, **options):
    try:
        read = cu.read_table(path, **options)
    except cu.InputError as error:
        return str(error), False
    account = read.attrs["reading"]
    facts = account.lines, account.header, account.left_out, account.notes
    return (read.to_csv(), read.dtypes.to_dict(), facts), any(
        map(callable, account.written.values())
    )


def went_quickly_and_agrees(tmp_path, content, **options):
    (path := tmp_path / "t.csv").write_bytes(content)
    quick, was_quick = outcome(path, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large, "LARGE", np.inf)
        assert outcome(path, **options) == (quick, False)
    return was_quick


TOTAL = "{x:.4f},Total,{n},{y:.2f},".format(**table().sum(numeric_only=True).astype(object))
GAPPY = table().mask(np.random.default_rng(1).random((300, 5)) < 0.03)
REGULAR = {
    "plain": (lines_of(table()), {}),
    "quoted": (lines_of(table(), quoting=1), {}),
    "decimal commas": (lines_of(table(), sep=";", decimal=","), {}),
    "tabs": (lines_of(table(), sep="\t"), {}),
    "gaps": (lines_of(GAPPY), {}),
    "NA": (lines_of(GAPPY, na_rep="NA"), {}),
    "title and notes": (["\ufeffTitle", "", *lines_of(table()), TOTAL, "", "Source: us", ""], {}),
    "units": ([HEADER, "cm,,kg,m,", *lines_of(table())[1:]], {}),
    "no header": (lines_of(table(), header=False), {"header": 0}),
    "options": (
        lines_of(GAPPY, na_rep="-9.0"),
        {"missing": "-9", "numeric": "x", "gap_level": "n"},
    ),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", REGULAR)
def test_regular_files_go_quickly(tmp_path, name, ending):
    lines, options = REGULAR[name]
    assert went_quickly_and_agrees(tmp_path, ending.join(lines).encode(), **options)


@pytest.mark.parametrize("at", [1, 60, 200, 296, 301])
def test_an_odd_line_anywhere(tmp_path, at):
    lines = lines_of(table())
    for odd in ODD_LINES:
        went_quickly_and_agrees(tmp_path, "\n".join([*lines[:at], odd, *lines[at:], ""]).encode())


@pytest.mark.parametrize("seed", range(40))
def test_odd_lines_together(tmp_path, seed):
    rng = np.random.default_rng(seed)
    lines = lines_of(table(seed).add_prefix("é" * (seed % 5 == 0)))
    for odd in rng.choice(np.array(ODD_LINES, object), 2):
        lines.insert(rng.choice([0, 1, rng.integers(300), 301]), odd)
    content = "\n".join(lines).encode(rng.choice(["utf-8", "cp1252"]))
    went_quickly_and_agrees(tmp_path, content, keep_rows=seed % 4 == 0)


def test_a_repeated_header_of_numbers_is_no_row(tmp_path):
    lines = lines_of(table()[["x", "y", "kind"]].set_axis(["900", "902", "kind"], axis=1))
    (tmp_path / "t.csv").write_text("\n".join([*lines[:200], lines[0], *lines[200:]]))
    assert len(cu.read_table(tmp_path / "t.csv", header=1)) == 300


def test_codes_that_look_like_measurements_keep_their_spelling(tmp_path):
    codes = [f"{i % 20}.1" for i in range(290)] + ["1.10"] * 10
    table().assign(code=codes).to_csv(path := tmp_path / "t.csv", index=False)
    read, later = cu.read_table(path), pickle.loads(pickle.dumps(cu.read_table(path)))
    assert callable(read.attrs["reading"].written["code"])
    levels = cu.diagnose(read, "y", categorical="code").design.encoder.levels["code"]
    assert set(levels) == set(codes)
    path.unlink()
    assert cu.diagnose(later, "y", categorical="n").rows_used == 300
    with pytest.raises(cu.InputError, match=r"'code' as codes.*changed or gone"):
        cu.diagnose(later, "y", categorical="code")
    later["code"] = later["code"].astype("category")
    assert len(cu.diagnose(later, "y", categorical="code").design.encoder.levels["code"]) == 20


@pytest.mark.parametrize("label", ["Total", "Total 2024", ""])
def test_the_total_of_a_long_table_is_found(label):
    data = table(n=31_000).drop(columns="kind")
    total = data.sum(numeric_only=True).to_dict() | {"who": label or "p31000"}
    assert len(cu.read_table(pd.concat([data, pd.DataFrame([total])]))) == len(data)


def test_a_design_shares_the_measurements_and_an_edit_does_not_reach_it(tmp_path):
    written = table()[["x", "y"]].assign(target=table(1)["y"])
    written.to_csv(tmp_path / "a.csv", index=False)
    data = cu.read_table(tmp_path / "a.csv")
    x = cu.diagnose(data, "target").design.x
    assert np.shares_memory(x, data["x"].to_numpy())
    data.loc[0, "x"] = 99.0
    np.testing.assert_array_equal(x, written[["x", "y"]])
