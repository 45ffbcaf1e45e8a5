"""Writes macro calls. A value stays a value, whatever text it holds."""

import re
from collections.abc import Mapping
from typing import Any

MAX_INLINE_LENGTH = 100
INDENT = "    "


class Expression(str):
    """Jinja source, which is written as it is."""


def render_ref(model: str) -> Expression:
    return Expression(f"ref({render_value(model)})")


def render_source(source: str, table: str) -> Expression:
    return Expression(f"source({render_value(source)}, {render_value(table)})")


def render_call(macro: str, *arguments: Any, **keywords: Any) -> str:
    """Keywords whose value is None are left to their defaults."""
    lines = [render_value(value, 1) for value in arguments]
    lines += [f"{name}={render_value(value, 1)}" for name, value in keywords.items() if value is not None]
    return f"{{{{ trainset.{macro}({_join_lines(lines, 0)}) }}}}\n"


def render_value(value: Any, depth: int = 0) -> str:
    if isinstance(value, Expression):
        return value
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        entries = [f"{render_value(key)}: {render_value(item, depth + 1)}" for key, item in value.items()]
        # A space keeps nested dicts from ending in `}}`.
        return f"{{{_join_lines(entries, depth)}}}".replace("}}", "} }")
    if isinstance(value, list | tuple):
        return f"[{_join_lines([render_value(item, depth + 1) for item in value], depth)}]"
    # Without braces, no reader of the file can take a part of the text for a tag.
    escaped = re.sub(r"[\\'{}\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", str(value))
    return f"'{escaped}'"


def _join_lines(items: list[str], depth: int) -> str:
    if sum(map(len, items)) + 2 * len(items) <= MAX_INLINE_LENGTH:
        return ", ".join(items)
    return "\n" + ",\n".join(INDENT * (depth + 1) + item for item in items) + "\n" + INDENT * depth
