"""Where the dbt package is: inside an installed wheel, or around a checkout's `src`."""

import shutil
from pathlib import Path

_BUNDLED = Path(__file__).resolve().with_name("dbt_package")
PACKAGE = _BUNDLED if _BUNDLED.is_dir() else Path(__file__).resolve().parents[2]

# What a project that installs the package uses. The wheel's copy is listed in pyproject.toml.
PARTS = ("dbt_project.yml", "LICENSE", "macros", "models", "analyses", "tests/dbt")
# Disabled in such a project, where dbt would still parse them.
DEMO_MODELS = "models/examples"


def _list_demo_models(directory: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(directory, name) == PACKAGE / DEMO_MODELS]


def copy_package(destination: Path) -> None:
    destination.mkdir(parents=True)
    for part in PARTS:
        if (PACKAGE / part).is_dir():
            shutil.copytree(PACKAGE / part, destination / part, ignore=_list_demo_models)
        elif (PACKAGE / part).is_file():
            shutil.copyfile(PACKAGE / part, destination / part)
