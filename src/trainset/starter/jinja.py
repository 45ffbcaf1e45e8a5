"""Formats macro calls as Jinja, wrapped as a person would wrap them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

LINE_LENGTH = 112
INDENT = "    "


@dataclass(frozen=True)
class Call:
    """An argument whose keyword is `**` is unpacked."""

    name: str
    arguments: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Concatenation:
    first: Any
    second: Any


def build_call(name: str, /, *arguments: Any, **keywords: Any) -> Call:
    """Keywords with an empty or false value are left out."""
    named = [(key if key == "**" else f"{key}=", value) for key, value in keywords.items() if value]
    return Call(name, (*(("", value) for value in arguments), *named))


def format_expression(value: Any, indent: str = "") -> str:
    return f"{indent}{{{{ {_format_value(value, indent, len('{{  }}'))} }}}}\n"


def format_macro(name: str, value: Any) -> str:
    """A macro that returns `value`."""
    call = f"{INDENT}{{{{ return({_format_value(value, INDENT, LINE_LENGTH)}) }}}}"
    return f"{{% macro {name}() %}}\n{call}\n{{% endmacro %}}\n"


def _format_value(value: Any, indent: str, used_width: int) -> str:
    """Strings are identifiers or durations, so none needs an escape."""
    if isinstance(value, Concatenation):
        return f"{_format_value(value.first, indent, used_width)} + {_format_value(value.second, indent, 0)}"
    if isinstance(value, Call):
        opening, items, closing = f"{value.name}(", list(value.arguments), ")"
    elif isinstance(value, Mapping):
        opening, items, closing = "{", [(f"'{key}': ", item) for key, item in value.items()], "}"
    elif isinstance(value, list):
        opening, items, closing = "[", [("", item) for item in value], "]"
    else:
        return str(value).lower() if isinstance(value, bool) else repr(value)

    inner = indent + INDENT
    parts = [prefix + _format_value(item, inner, len(prefix) + 1) for prefix, item in items]
    flat = opening + ", ".join(parts) + closing
    is_call_list = isinstance(value, list) and any(isinstance(item, Call) for item in value)
    if "\n" not in flat and not is_call_list and len(indent) + used_width + len(flat) <= LINE_LENGTH:
        return flat
    lines: list[str] = []
    for part in parts:
        if (
            lines
            and not is_call_list
            and "\n" not in lines[-1] + part
            and len(inner + lines[-1] + part) + 3 <= LINE_LENGTH
        ):
            lines[-1] += f", {part}"
        else:
            lines.append(part)
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


def unwrap_single(names: Sequence[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else list(names)


def build_package_call(macro: str, /, *arguments: Any, **keywords: Any) -> Call:
    return build_call(f"trainset.{macro}", *arguments, **keywords)
