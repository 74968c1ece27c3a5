"""Random tables come back as they were written, and every line is accounted for."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from helpers import table as random_table
from helpers import words

import collinear_utils as cu

LABELS = [
    ["NA", "EU", "APAC"],
    ["+", "-"],
    ["AA", "Aa", "aa"],
    ["None", "Average", "Total", "Max"],
    ["Co", "CO", "Na", "N"],
    ["a, b", 'say "hi"', "x;y", "it's"],
    ["two\nlines", "Orléans", "東京"],
    ["3G", "4G", "5G"],
    ["0-9", "10-19", "20+"],
    ["#1", "null", "?", "missing"],
]


def awkward_table(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([12, 40, 260]))
    columns = {
        "size": rng.normal(50, 9, n).round(rng.integers(1, 3)),
        "visits": rng.poisson(2, n).astype(float),
        "gain": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)).round(5),
        "growth": 2.0 ** (np.arange(n) % 40),
        "who": [*(f"p{i}" for i in range(n - 1)), rng.choice(["Max", "SD", "Total SA", "Mean"])],
    }
    for name in ("kind", "sort"):
        columns[name] = rng.permutation(np.resize(LABELS[rng.integers(len(LABELS))], n))
    table = pd.DataFrame(columns)
    table.loc[n - 2, ["size", "visits", "gain", "growth"]] = np.nan
    return table[rng.permutation(list(table))]


WRITERS = {
    "t.csv": lambda table, path: table.to_csv(path, index=False),
    "t.tsv": lambda table, path: table.to_csv(path, index=False, sep="\t"),
    "eu.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
    "t.csv.gz": lambda table, path: table.to_csv(path, index=False),
    "t.zip": lambda table, path: table.to_csv(path, index=False, encoding="utf-8-sig"),
    "t.xlsx": lambda table, path: table.to_excel(path, index=False),
    "t.parquet": lambda table, path: table.to_parquet(path),
    "t.feather": lambda table, path: table.to_feather(path),
    "t.sav": lambda table, path: pyreadstat.write_sav(table, str(path)),
    "t.dta": lambda table, path: pyreadstat.write_dta(table, str(path)),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("seed", range(12))
def test_a_table_returns_unchanged(tmp_path, name, seed):
    table = awkward_table(seed)
    WRITERS[name](table, tmp_path / name)
    pd.testing.assert_frame_equal(cu.read_table(tmp_path / name), table, check_exact=True)


@pytest.mark.parametrize("seed", range(30))
def test_lines_in_equal_lines_accounted_for(tmp_path, seed):
    rng = np.random.default_rng(seed)
    table = awkward_table(seed)[["who", "size", "visits", "gain"]]
    header, *rows = table.to_csv(index=False, lineterminator="\n").splitlines()
    sums, means = (",".join(f"{v:.5f}" for v in table.iloc[:, 1:].agg(f)) for f in ("sum", "mean"))

    def some(*lines):
        return [line for line in lines if rng.random() < 0.5]

    middle = int(rng.integers(1, len(rows)))
    lines = [
        *some("Clinic report", "Exported,2024", ""),
        header,
        *some(",cm,per year,kg"),
        *rows[:middle],
        *some("", ",,,", header),
        *rows[middle:],
        *some(f"Total,{sums}", f"Average,{means}", "", "Source: the clinic"),
    ]
    (tmp_path / "t.csv").write_text("\n".join(lines) + "\n")
    read = cu.read_table(tmp_path / "t.csv")
    pd.testing.assert_frame_equal(read, table)
    account = read.attrs["reading"]
    data = [i for i, line in enumerate(lines, 1) if line in rows]
    others = [line for own in account.left_out.values() for line in own]
    assert sorted([account.header, *data, *others]) == [*range(1, len(lines) + 1)]
    assert account.lines == len(lines) and account.header == lines.index(header) + 1


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_libraries_frames(convert):
    table = awkward_table(1)
    pd.testing.assert_frame_equal(cu.read_table(convert(table)), table)
    assert cu.fit(convert(table), "size").coef.equals(cu.fit(table, "size").coef)


def test_python_objects_in_polars_keep_their_values():
    frame = pl.DataFrame({"y": [1.5, 2, 4], "site": pl.Series([*"aba"], dtype=pl.Object)})
    assert cu.read_table(frame)["site"].tolist() == [*"aba"]


def arrow_backed(table):
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def test_arrow_backed_columns_are_as_good_as_others():
    rows = np.arange(60)
    table = random_table(p=2).assign(
        id=rows,
        w=1.0 + rows % 3,
        day=pd.date_range("2020", periods=60).date,
        kind=pd.Categorical([None, *"bac"] * 15, [*"cba"]),
    )
    backed = arrow_backed(pa.Table.from_pandas(table))
    plain, other = (cu.diagnose(each, "y", weights="w") for each in (table, backed))
    assert words(other) == words(plain) and other.vif.equals(plain.vif)
    assert all(isinstance(dtype, pd.ArrowDtype) for dtype in backed.dtypes)


@pytest.mark.parametrize("form", ["Arrow", "Polars", "Arrow-backed", "Parquet"])
@pytest.mark.parametrize("first", [10**17, -(10**17), 2**63])
def test_long_codes_with_gaps_stay_apart(tmp_path, form, first):
    codes = [None, *(first + row // 3 for row in range(1, 60))]
    typed = pa.array(codes, pa.uint64() if first == 2**63 else pa.int64())
    table = pa.table({**random_table(p=2), "code": typed})
    pq.write_table(table, tmp_path / "t.parquet")
    data = {
        "Arrow": table,
        "Polars": pl.from_arrow(table),
        "Arrow-backed": arrow_backed(table),
        "Parquet": cu.read_table(tmp_path / "t.parquet"),
    }[form]
    slopes = cu.fit(data, "y", categorical="code").coef.index
    assert list(slopes[2:]) == [f"code[{first + level}]" for level in range(1, 20)]


def test_a_partitioned_folder(tmp_path):
    table = pd.DataFrame({"y": [1.5, 2, 4, 3], "site": [*"aabb"]})
    table.to_parquet(tmp_path / "parts", partition_cols=["site"], index=False)
    assert cu.read_table(tmp_path / "parts").to_dict("list") == table.to_dict("list")


def test_a_table_that_was_read_can_be_saved(tmp_path):
    awkward_table(0).to_csv(tmp_path / "t.csv", index=False)
    table = cu.read_table(tmp_path / "t.csv")
    table.to_parquet(tmp_path / "t.parquet")
    assert cu.diagnose(pd.read_parquet(tmp_path / "t.parquet"), "size").rows_used > 3
    assert len(pd.concat([table, table])) == 2 * len(table)
