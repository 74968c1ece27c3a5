"""Moves a finished report into place, whole or not at all, and over nothing that the user made.

A hidden ledger in the output folder holds the hash of each file written there, and what each report
was made from. The reports themselves are shared, so they cannot hold paths.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from collinear_utils.errors import InputError
from collinear_utils.render.recognise import is_unedited, looks_like_ours

LEDGER = ".collinear.json"
LOCK = ".collinear.lock"


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _ledger(out: Path) -> dict[str, Any]:
    try:
        stored = json.loads((out / LEDGER).read_bytes())
        return {"files": dict(stored["files"]), "reports": dict(stored["reports"])}
    except (OSError, ValueError, KeyError, TypeError):  # each file is then judged by its content
        return {"files": {}, "reports": {}}


def is_ours(path: Path) -> bool:
    """Whether a report wrote this file, and nobody has changed it since."""
    if not path.is_file():
        return False
    if path.suffix == ".ipynb":  # Jupyter rewrites one on saving, so only its cells count
        return is_unedited(path)
    hashes = _ledger(path.parent)["files"].get(path.name)
    return _hash(path) in hashes if hashes else looks_like_ours(path)


def _is_taken(path: Path) -> bool:
    return os.path.lexists(path) and not is_ours(path)


def check_folder(out: Path, names: Iterable[str]) -> None:
    """Raise unless these files can be written. A notebook always can be, under another name."""
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"{str(nearest)!r} is a file; the output needs a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"The folder {str(nearest)!r} is not writable. Give another --out.")
    taken = [name for name in names if not name.endswith(".ipynb") and _is_taken(out / name)]
    if taken:
        raise InputError(
            f"This would overwrite {', '.join(taken)} in {str(out)!r}, which collinear did not "
            "write, or which changed since it did. Move what is yours, or give another --out."
        )


def origin(out: Path, name: str) -> Mapping[str, Any] | None:
    """What was published with the report `name`, if all its files are still there as written."""
    ledger = _ledger(out)
    if (report := ledger["reports"].get(name)) is None:
        return None
    whole = all(
        (out / file).is_file()
        and (file.endswith(".ipynb") or _hash(out / file) == ledger["files"][file][0])
        for file in report["files"]
    )
    return report["origin"] if whole else None


def earlier_files(out: Path, name: str) -> list[Path]:
    """The files of the report `name` as it was last published, as far as they are still there."""
    files = _ledger(out)["reports"].get(name, {}).get("files", ())
    return [out / file for file in files if Path(file).name == file and (out / file).is_file()]


@contextmanager
def locked(out: Path) -> Iterator[Path]:
    """Hold `out` against other runs. Gives a scratch folder inside it, for `publish`."""
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / LOCK), tempfile.TemporaryDirectory(dir=out, prefix=".") as scratch:
        yield Path(scratch)


def publish(
    files: Mapping[str, bytes], scratch: Path, origins: Mapping[str, Mapping[str, Any]]
) -> list[Path]:
    """Write `files` into the folder that is `locked`. Returns where they went."""
    out = scratch.parent
    check_folder(out, files)
    ledger, placed = _ledger(out), {}
    for name, content in files.items():
        target = out / name
        while _is_taken(target):
            target = target.with_suffix(".new.ipynb")
        placed[target.name] = content
        if target.suffix != ".ipynb":
            # The outgoing file stays known too, in case this process is killed between two moves.
            outgoing = [_hash(target)] if target.exists() else []
            ledger["files"][name] = [hashlib.sha256(content).hexdigest(), *outgoing]
    for name, made_from in origins.items():
        ledger["reports"][name] = {"files": list(files), "origin": made_from}
    everything = {LEDGER: json.dumps(ledger, indent=1).encode()} | placed
    for name, content in everything.items():
        (scratch / name).write_bytes(content)
    # An interrupt reaches only the main thread, so it cannot stop another halfway through the set.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_replace_all, list(everything), scratch, out).result()
    return [out / name for name in placed]


def _replace_all(names: Sequence[str], scratch: Path, out: Path) -> None:
    earlier = Path(tempfile.mkdtemp(dir=scratch))
    for name in names:
        if (out / name).exists():
            shutil.copy2(out / name, earlier, follow_symlinks=False)
    replaced = []
    try:
        for name in names:
            (scratch / name).replace(out / name)
            replaced.append(name)
    except OSError:  # such as a PDF that a viewer holds open on Windows
        for name in reversed(replaced):
            if os.path.lexists(earlier / name):
                (earlier / name).replace(out / name)
            else:
                (out / name).unlink()
        raise
