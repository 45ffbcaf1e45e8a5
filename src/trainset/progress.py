"""Progress of long work. It goes to standard error, and only when that is a terminal."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, description: str, total: int | None = None, unit: str = "step") -> Any:
    """Iterate over it, or pass no items, enter it, and call `update(n)`. Quick work shows nothing."""
    return tqdm(items, desc=description, total=total, unit=unit, delay=0.5, leave=False, disable=None)
