"""The Python companion of the trainset dbt package."""

import importlib
from typing import TYPE_CHECKING, Any

from trainset.errors import TrainsetError

if TYPE_CHECKING:
    from trainset.loading import Split, load
    from trainset.serving.compiler import load_transform
    from trainset.serving.transform import Transform

__all__ = ["Split", "TrainsetError", "Transform", "load", "load_transform"]

# Importing dbt takes seconds, which neither `trainset --help` nor a service with a saved transform must pay.
_LAZY_MODULES = {
    "Split": "loading",
    "load": "loading",
    "load_transform": "serving.compiler",
    "Transform": "serving.transform",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_MODULES:
        return getattr(importlib.import_module(f"trainset.{_LAZY_MODULES[name]}"), name)
    raise AttributeError(f"module 'trainset' has no attribute {name!r}")
