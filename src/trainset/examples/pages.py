"""The ```sql blocks that call trainset, in the docs and in the macros' YAML.

`ref('name')` is an earlier block of the same page that starts with `-- models/name.sql`, or the page's Markdown
table under `<!-- input: name -->`, or else `tables/name.sql`. A table under `<!-- output -->` holds the rows
of the last model before it. Macros that a block defines serve the rest of its page.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from trainset.package import PACKAGE

TABLE_DIRECTORY = Path(__file__).with_name("tables")
TABLE = r"((?:\|[^\n]*\n)+)"
INPUT_TABLE = re.compile(r"<!-- input: (\w+) -->\n+" + TABLE)
SQL_BLOCK = re.compile(r"```sql\n(.*?)```(?:(?:(?!```).)*?<!-- output -->\n+" + TABLE + ")?", re.DOTALL)
MACRO = re.compile(r"{%-? macro .*?endmacro -?%}", re.DOTALL)
CELL_TYPES = {
    "bigint": r"-?\d+",
    "double": r"-?\d+(\.\d+)?",
    "boolean": "true|false",
    "date": r"\d{4}-\d\d-\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d \d\d:\d\d(:[\d.]+)?",
    "list": r"\[-?[\d.]+(, -?[\d.]+)*\]",
}


@dataclass(frozen=True)
class Example:
    name: str
    sql: str
    macros: str  # those that the page has defined so far
    expected_rows: list[dict[str, str]] | None


def list_documented_macros() -> Iterator[dict[str, Any]]:
    for file in sorted(PACKAGE.glob("macros/**/*.yml")):
        yield from yaml.safe_load(file.read_text(encoding="utf-8")).get("macros", [])


def read_pages() -> dict[str, str]:
    """The text of each guide and macro description that has an example, by path or macro name."""
    files = [PACKAGE / "README.md", *sorted(PACKAGE.glob("docs/*.md"))]
    pages = {file.relative_to(PACKAGE).as_posix(): file.read_text(encoding="utf-8") for file in files}
    pages.pop("docs/macros.md", None)  # generated from the YAML
    pages |= {macro["name"]: macro.get("description", "") for macro in list_documented_macros()}
    return {name: text for name, text in pages.items() if any(_has_jinja(sql) for sql, _ in SQL_BLOCK.findall(text))}


def list_examples(text: str) -> Iterator[Example]:
    macros = ""
    for block, output_table in SQL_BLOCK.findall(text):
        if not _has_jinja(block):
            continue
        macros += "".join(MACRO.findall(block))
        models = re.split(r"^(?=-- (?:models|macros)/)", MACRO.sub("", block), flags=re.MULTILINE)
        models = [model for model in models if re.sub(r"--.*", "", model).strip()]
        for model in models:
            named = re.match(r"-- models/(\w+)\.sql", model)
            expected_rows = parse_table(output_table) if output_table and model is models[-1] else None
            yield Example(named[1] if named else "example", model, macros, expected_rows)


def get_table_sql(text: str, name: str) -> str:
    """The model of the input table `name` of the page `text`."""
    if markdown := dict(INPUT_TABLE.findall(text)).get(name):
        return render_rows(parse_table(markdown))
    return (TABLE_DIRECTORY / f"{name}.sql").read_text(encoding="utf-8")


def parse_table(markdown: str) -> list[dict[str, str]]:
    """The rows of a Markdown table, as text by column name."""
    header, _, *rows = (
        [cell.strip().strip("`") for cell in line.strip()[1:-1].split("|")] for line in markdown.strip().splitlines()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def render_rows(rows: Sequence[Mapping[str, Any]]) -> str:
    """A model of these rows. A column has the first of CELL_TYPES that all its values match, or else is text."""
    columns = {name: [_format_cell(row[name]) for row in rows] for name in rows[0]}
    types = {}
    for name, cells in columns.items():
        matching = (
            cell_type
            for cell_type, pattern in CELL_TYPES.items()
            if all(cell is None or re.fullmatch(pattern, cell) for cell in cells)
        )
        types[name] = next(matching, "text")
        if types[name] == "timestamp":
            columns[name] = [cell + ":00" if cell and cell.count(":") == 1 else cell for cell in cells]
    cell_rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return f"{{{{ trainset.example_table({types!r}, {cell_rows!r}) }}}}"


def _format_cell(value: Any) -> str | None:
    if value is None or value == "null":
        return None
    return str(value).lower() if isinstance(value, bool) else str(value)


def _has_jinja(sql: str) -> bool:
    return "{{" in sql or "{%" in sql
