"""The layers of docs/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A directory calls only itself and those before it.
LAYERS = [
    *("dialect", "core", "incremental", "text", "windows", "samples", "events", "labels", "attributes", "checks"),
    *("profile", "recipes", "synthesis", "scoring", "inputs", "pipelines", "companion", "examples"),
]
SOURCES = {
    file.relative_to(ROOT): re.sub(r"(?s){#.*?#}", "", file.read_text()) for file in ROOT.glob("macros/**/*.sql")
}
DEFINITIONS = {name: file for file, source in SOURCES.items() for name in re.findall(r"{%-? macro (\w+)\(", source)}
STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")


def find_files(pattern):
    """The macro files that match `pattern` outside comments and strings."""
    return {file for file, source in SOURCES.items() if re.search(pattern, STRING.sub("''", source))}


def test_macros_call_only_earlier_layers():
    violations = {
        (str(file), name)
        for file, source in SOURCES.items()
        for name in re.findall(r"\btrainset\.(\w+)", STRING.sub("''", source))
        if name in DEFINITIONS and LAYERS.index(DEFINITIONS[name].parts[1]) > LAYERS.index(file.parts[1])
    }
    assert not violations


def test_only_the_dialect_knows_the_engine():
    assert {file.parts[1] for file in find_files(r"adapter\.(type|dispatch)\b|target\.type")} == {"dialect"}


def test_only_inputs_read_vars():
    assert {file.parts[1] for file in find_files(r"(?<![\w.])var[(.]")} == {"inputs"}


def test_no_macro_patches_the_context_or_the_model():
    assert not find_files(r"(?<![\w.])(context|model)\.(update|setdefault)\(")


def test_every_private_macro_is_used():
    files = [*ROOT.glob("macros/**/*.sql"), *ROOT.glob("models/**/*.*"), *ROOT.glob("tests/dbt/**/*.sql")]
    references = set(re.findall(r"\btrainset\.(_\w+)", "".join(file.read_text() for file in files)))
    assert {name for name in DEFINITIONS if name.startswith("_")} == references


def test_python_calls_no_private_macro():
    call = re.compile(r"""(?:trainset\.|macros\.|macros\[["'])(_[a-z]\w*)""")
    assert not {name for file in ROOT.glob("src/**/*.py") for name in call.findall(file.read_text())}


def test_python_calls_exactly_the_companion_macros():
    source = "".join(file.read_text() for file in ROOT.glob("src/**/*.py"))
    declared = {name for name, file in DEFINITIONS.items() if file.parts[1] == "companion"}
    assert set(re.findall(r"macros\.(companion_\w+)", source)) == declared


def test_only_the_audit_overrides_macros_and_they_exist():
    override = re.compile(r"""context\["trainset"\]\["(\w+)"\]""")
    overrides = {(file.name, name) for file in ROOT.glob("src/**/*.py") for name in override.findall(file.read_text())}
    assert {file_name for file_name, _ in overrides} == {"compiling.py"}
    assert {name for _, name in overrides} <= DEFINITIONS.keys()
