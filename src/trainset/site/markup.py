"""HTML for the review pages. Every value is escaped here, so that data from the warehouse stays text."""

import html
import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any


class Numeral(str):
    """Text that a table aligns as a number, such as a percentage."""


def format_value(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float | Decimal):
        if math.isnan(value):
            return ""
        return f"{value:,.0f}" if 999.5 <= abs(float(value)) < 1e15 else f"{float(value):.3g}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    return str(value)


def format_share(count: int, total: int) -> Numeral:
    """A share that is not exactly 0 or 1 is never rounded to either."""
    share = count / (total or 1)
    return Numeral("<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}")


def escape(value: Any) -> str:
    return html.escape(format_value(value))


def render_paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def render_preformatted(lines: Iterable[str]) -> str:
    return f"<pre>{'\n'.join(map(escape, lines))}</pre>"


def render_table(
    header: Sequence[Any], rows: Sequence[Sequence[Any]], notes: Sequence[Any] = (), css_class: str = ""
) -> str:
    """`notes` has a text for each row. It gets the table's full width, on a line below the row."""
    alignments = [' class="number"' * any(_is_number(row[index]) for row in rows) for index in range(len(header))]

    def render_row(tag: str, cells: Sequence[Any]) -> str:
        pairs = zip(alignments, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{alignment}>{escape(cell)}</{tag}>' for alignment, cell in pairs)}</tr>"

    lines = []
    for row, note in zip(rows, notes or [None] * len(rows), strict=True):
        lines.append(render_row("td", row))
        if note:
            lines.append(f'<tr class="note"><td colspan="{len(header)}">{escape(note)}</td></tr>')
    table = (
        f'<table class="{css_class}"><thead>{render_row("th", header)}</thead><tbody>{"".join(lines)}</tbody></table>'
    )
    return f'<div class="scrollable">{table}</div>'


def sort_values(values: Iterable[str | None]) -> list[str | None]:
    """Values that were cast to text: numbers in numeric order, then other text, then null."""

    def get_key(value: str | None) -> tuple[int, float, str]:
        try:
            return (2, 0, "") if value is None else (0, float(value), "")
        except ValueError:
            return 1, 0, str(value)

    return sorted(values, key=get_key)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal | Numeral) and not isinstance(value, bool)
