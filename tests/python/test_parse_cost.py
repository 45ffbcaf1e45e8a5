"""What a project that installs the package and sets no var has to parse."""

from types import SimpleNamespace

import jinja2
import pytest

from trainset.package import DEMO_MODELS, PACKAGE, copy_package

NODE_FILES = sorted([*PACKAGE.glob("models/**/*.sql"), *PACKAGE.glob("analyses/*.sql")])


@pytest.fixture(scope="module")
def environment():
    return jinja2.Environment(extensions=["jinja2.ext.do"], undefined=jinja2.StrictUndefined)


def test_disabled_nodes_render_only_their_config(environment):
    """The context holds only what `config` needs, so a call of any other macro or of `ref` raises."""
    macros = SimpleNamespace(
        input_is_set=lambda name: False,
        input_is_demo=lambda name: False,
        materialization_for=lambda name, otherwise="table": otherwise,
    )
    rendered = {}
    for file in NODE_FILES:
        try:
            rendered[file.name] = environment.from_string(file.read_text()).render(
                trainset=macros, project_name="shop", config=lambda enabled, **options: f"enabled={enabled}"
            )
        except jinja2.UndefinedError as error:
            rendered[file.name] = str(error)
    assert {name: text for name, text in rendered.items() if text.strip() != "enabled=False"} == {}


def test_copy_package_omits_the_demo(tmp_path):
    copy = tmp_path / "trainset"
    copy_package(copy)
    assert not (copy / DEMO_MODELS).exists()
    assert not (copy / "seeds").exists()
    assert (copy / "models/marts/churn/churn_training_set.sql").is_file()
    assert (copy / "macros/examples/example_table.sql").is_file()
