"""The public tables that ship with the project; `data/README.md` credits them."""

import pandas as pd

from collinear_utils.errors import check_choice
from collinear_utils.locations import DATA

DATASETS = (
    "bodyfat",
    "boston",
    "cement",
    "grunfeld",
    "hitters",
    "longley",
    "meats",
    "seatpos",
    "stocks",
    "tumours",
    "weather",
    "women",
)


def load_dataset(name: str) -> pd.DataFrame:
    """One of the tables that ship with the package.

    Parameters
    ----------
    name : str
        "bodyfat", "boston", "cement", "grunfeld", "hitters", "longley", "meats", "seatpos",
        "stocks", "tumours", "weather" or "women".
    """
    check_choice("data set", str(name).lower(), DATASETS)
    dates = ["date"] if name.lower() == "weather" else False
    return pd.read_csv(DATA / f"{name.lower()}.csv", parse_dates=dates)
