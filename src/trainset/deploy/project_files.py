"""Writes the generated files. The first line of each holds a checksum of the rest, which reveals an edit."""

import hashlib
from pathlib import Path

HEADER = "Written by `trainset deploy`, which replaces this file only while it is unedited. Checksum: {}"


def write_generated_file(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staging_path = path.with_name(f".{path.name}.partial")
    staging_path.write_text(f"{_render_header(path, body)}\n{body}", encoding="utf-8", newline="\n")
    staging_path.replace(path)


def is_users_file(path: Path) -> bool:
    """Whether `path` exists, and is anything but an unedited generated file."""
    if not path.is_file():
        return path.exists(follow_symlinks=False)
    header, _, body = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return header != _render_header(path, body)


def _render_header(path: Path, body: str) -> str:
    header = HEADER.format(hashlib.sha256(body.strip().encode()).hexdigest()[:12])
    return f"{{#- {header} -#}}" if path.suffix == ".sql" else f"# {header}"
