"""Writes a site's files. Its index.html ends with their list, so that the next run replaces those and no others."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from trainset.errors import TrainsetError

INDEX_FILE = "index.html"
SIGNATURE = "<!-- Written by trainset docs. -->"


def read_index(directory: Path) -> str:
    """The index of an earlier site, or '' if there is none. Raises if it is someone else's."""
    path = directory / INDEX_FILE
    if not path.exists(follow_symlinks=False):
        return ""
    html = path.read_text(encoding="utf-8", errors="replace").rstrip() if path.is_file() else ""
    if not html.endswith(SIGNATURE):
        raise _create_conflict_error(path)
    return html


def write_site(directory: Path, html: str, plots: Mapping[str, str], assets: Mapping[str, bytes]) -> None:
    """`plots` and `assets` are contents by relative path."""
    previous_files = _list_site_files(read_index(directory), assets)
    contents = {name: svg.encode() for name, svg in plots.items()} | dict(assets)
    for name in sorted(contents.keys() - previous_files):
        path = directory / name
        if path.is_file() and path.read_bytes() == contents[name]:
            del contents[name]  # the project's own asset, where the site is written into the project
        elif path.exists(follow_symlinks=False):
            raise _create_conflict_error(path)
    directory.mkdir(parents=True, exist_ok=True)
    for name in previous_files:
        (directory / name).unlink(missing_ok=True)
    file_list = " ".join(map(quote, contents))
    (directory / INDEX_FILE).write_text(f"{html}\n<!-- Files: {file_list} -->\n{SIGNATURE}\n", encoding="utf-8")
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def _list_site_files(html: str, assets: Collection[str]) -> set[str]:
    if not html:
        return set()
    if listed := re.fullmatch("<!-- Files: (.*) -->", html.splitlines()[-2]):
        paths = (Path(unquote(name)) for name in listed[1].split())
        return {path.as_posix() for path in paths if not path.anchor and ".." not in path.parts}
    # Version 0.1.0 wrote no list. It copied the assets, and its reviews link to its plots.
    return {*re.findall(r"\]\((plots/\w+_\d+\.svg)\)", html), *assets}


def _create_conflict_error(path: Path) -> TrainsetError:
    return TrainsetError(
        f"{path} exists and is not from `trainset docs`. Move it, or pass another directory to --output."
    )
