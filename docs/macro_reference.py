"""Writes macros.md from the YAML beside the macros. Run it with `make reference`."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "macros.md"
INTERNAL_DIRECTORIES = ("examples", "pipelines", "companion")
TITLES = {
    "windows": "Windows",
    "labels": "Labels",
    "events": "Events",
    "samples": "Samples",
    "recipes": "Recipes",
    "synthesis": "Related tables",
    "scoring": "Scoring",
    "attributes": "Slowly changing attributes",
    "text": "Text",
    "checks": "Checks",
    "profile": "Profile",
    "incremental": "Incremental runs",
    "inputs": "Inputs",
    "core": "Columns and expressions",
}


def signatures() -> dict[str, str]:
    found = {}
    for file in ROOT.glob("macros/**/*.sql"):
        for kind, name, arguments in re.findall(r"{%-? (macro|test) (\w+)\((.*?)\) -?%}", file.read_text(), re.DOTALL):
            found[name if kind == "macro" else f"test_{name}"] = f"trainset.{name}({' '.join(arguments.split())})"
    return found


def entry(macro: dict, signature: str) -> str:
    description = re.sub(r"{% (end)?raw %}\n?", "", macro["description"]).strip()
    arguments = [f"- `{each['name']}`: {' '.join(each['description'].split())}" for each in macro.get("arguments", [])]
    return "\n\n".join(filter(None, [f"### {macro['name']}", f"`{signature}`", description, "\n".join(arguments)]))


def page() -> str:
    areas: dict[str, list[dict]] = {area: [] for area in TITLES}
    for file in sorted(ROOT.glob("macros/**/*.yml")):
        if file.relative_to(ROOT).parts[1] in INTERNAL_DIRECTORIES:
            continue
        macros = yaml.safe_load(file.read_text()).get("macros", [])
        areas[file.relative_to(ROOT).parts[1]] += [macro for macro in macros if macro.get("description")]

    parts = ["# Macro reference", "Made by `make reference` from the YAML beside the macros."]
    links = {area: ", ".join(f"[{m['name']}](#{m['name']})" for m in macros) for area, macros in areas.items()}
    parts.append("\n".join(["| Area | Macros |", "|---|---|", *(f"| {TITLES[a]} | {links[a]} |" for a in areas)]))
    calls = signatures()
    for area, macros in areas.items():
        parts += [f"## {TITLES[area]}", *(entry(macro, calls[macro["name"]]) for macro in macros)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
