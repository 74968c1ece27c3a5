"""The `collinear` command. Bad input exits 2, and a failed notebook 1."""

import argparse
import json
import os
import re
import signal
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from collinear_utils.design.spec import AnalysisSpec, Spec
from collinear_utils.display.markup import checked_name, printable
from collinear_utils.errors import InputError, NotebookError
from collinear_utils.options import options_of
from collinear_utils.reading.options import ReadOptions
from collinear_utils.render.exports import EXPORTS

if TYPE_CHECKING:
    from collinear_utils.render.report import Report


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="collinear", description="Reports on regression with collinear predictors."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Any, purpose: str, *, out: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(action.__name__.strip("_"), help=purpose, description=purpose)
        sub.set_defaults(action=action)
        if out:
            sub.add_argument(
                "--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports"
            )
            sub.add_argument(
                "--export",
                nargs="+",
                action="extend",
                default=[],
                choices=EXPORTS,
                help="also write the report as Word, its tables as LaTeX or CSV, or figures as PNG",
            )
        return sub

    report = command(_report, "write a report on your own table")
    diagnose = command(_diagnose, "print which predictors are tangled", out=False)
    diagnose.add_argument("--json", action="store_true", help="print JSON")
    for sub, options in [(report, AnalysisSpec), (diagnose, Spec)]:
        sub.add_argument("file", help="a text table, workbook, or Parquet, SPSS, Stata or SAS data")
        sub.add_argument("--target", metavar="COLUMN", help="the response, if there is one")
        sub.add_argument("--formula", help="such as 'y ~ a + log(b) + a:c'")
        _add_options(sub, "the model", options)

    predict = command(_predict, "apply a saved model to a table", out=False)
    predict.add_argument("model", help="a report's model.json")
    predict.add_argument("file", help="the rows to predict")
    predict.add_argument(
        "--out",
        type=Path,
        default=Path("predictions.csv"),
        metavar="CSV",
        help="default: predictions.csv",
    )
    for sub in (report, diagnose, predict):
        _add_options(sub, "only where a file is ambiguous", ReadOptions)

    study = command(_study, "run a study, or any notebook, into HTML and PDF")
    study.add_argument("name", help="a study's name, or a path ending in .ipynb")
    study.add_argument("-p", dest="parameters", action="append", default=[], metavar="KEY=VALUE")
    study.add_argument("--as", dest="alias", default="", metavar="NAME", help="name the files so")
    build = command(_build, "rebuild a folder's changed notebooks, and their index")
    build.add_argument("folder", type=Path, nargs="?", help="default: the shipped studies")
    build.add_argument("--force", action="store_true", help="rebuild the unchanged ones too")
    command(_init, "copy the notebooks out for editing", out=False).add_argument(
        "folder", type=Path
    )
    return parser


def _add_options(parser: argparse.ArgumentParser, title: str, declaration: type) -> None:
    section = parser.add_argument_group(title)
    for name, option in options_of(declaration).items():
        default = f" Default: {option.default}." * bool(option.default or name == "seed")
        section.add_argument(
            f"--{name.replace('_', '-')}", help=option.help + default, **option.flag
        )


def _given(arguments: argparse.Namespace, declaration: type) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in options_of(declaration)}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }


def _target(arguments: argparse.Namespace) -> str | None:
    target, formula = arguments.target, arguments.formula
    if not arguments.file:
        raise InputError("Name a file (DATA= for make).")
    named = rf"(?i)(?<!\w){re.escape(target or '')}(?!\w)"
    if target and formula and not re.search(named, formula.split("~")[0]):
        raise InputError(f"The formula must start with its response: '{target} ~ ...'.")
    return formula or target or None


def _report(arguments: argparse.Namespace) -> Iterable[object]:
    from collinear_utils.render.report import build_report, find_notebook

    given = _given(arguments, ReadOptions) | _given(arguments, AnalysisSpec)
    given |= {"file": arguments.file, "target": _target(arguments)}
    source = find_notebook("your_data")
    return _written(build_report(source, given, arguments.out, "report", arguments.export))


def _diagnose(arguments: argparse.Namespace) -> Iterable[object]:
    from collinear_utils.reading.read import read_table
    from collinear_utils.results.diagnosis import diagnose

    table = read_table(arguments.file, **_given(arguments, ReadOptions))
    diagnosis = diagnose(table, _target(arguments), **_given(arguments, Spec))
    return [json.dumps(diagnosis.to_dict(), indent=1) if arguments.json else diagnosis]


def _predict(arguments: argparse.Namespace) -> Iterable[object]:
    from collinear_utils.results.saved.predict_file import predict_file

    given = _given(arguments, ReadOptions)
    return predict_file(arguments.model, arguments.file, arguments.out, **given)


def _study(arguments: argparse.Namespace) -> Iterable[object]:
    from collinear_utils.render.report import build_report, find_notebook

    for pair in arguments.parameters:
        if "=" not in pair:
            raise InputError(f"Write a parameter as -p KEY=VALUE, not {pair!r}.")
    given = dict(pair.split("=", 1) for pair in arguments.parameters)
    source, name = find_notebook(arguments.name), checked_name(arguments.alias, "A report's name")
    return _written(build_report(source, given, arguments.out, name, arguments.export))


def _written(report: "Report") -> list[Path]:
    for warning in report.warnings:
        print(f"collinear: warning: {warning}", file=sys.stderr)
    for path in report.files:
        if path.name.endswith(".new.ipynb"):
            print(f"Your edited notebook was kept; this run's is {path.name}.", file=sys.stderr)
    return report.files


def _build(arguments: argparse.Namespace) -> Iterable[object]:
    from collinear_utils.locations import NOTEBOOKS
    from collinear_utils.render.site import build_site

    folder, out = arguments.folder or NOTEBOOKS, arguments.out
    return [build_site(folder, out, _say, force=arguments.force, exports=arguments.export)]


def _init(arguments: argparse.Namespace) -> Iterable[object]:
    from collinear_utils.render.site import copy_notebooks

    return copy_notebooks(arguments.folder) or ["Every notebook is already there."]


def _say(line: object) -> None:
    print(printable(str(line)), flush=True)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that clean-up runs
    # jsonschema imports this if it can, which takes most of a second. No notebook's schema uses it.
    vars(sys)["modules"].setdefault("rfc3987_syntax", None)
    try:
        for line in arguments.action(arguments):
            _say(line)
    except BrokenPipeError:  # whoever was reading has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, MemoryError, NotebookError) as error:
        print(f"collinear: {str(error) or 'out of memory'}", file=sys.stderr)
        # A note names the cell, which is no help with a bad table in a notebook that is ours.
        if arguments.action is not _report or isinstance(error, NotebookError):
            for note in getattr(error, "__notes__", ()):
                print(note, file=sys.stderr)
        return 1 if isinstance(error, NotebookError) else 2
    except KeyboardInterrupt:
        print("collinear: interrupted", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
