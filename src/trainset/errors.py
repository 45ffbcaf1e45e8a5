"""Errors that the user can fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class TrainsetError(Exception):
    """Its message is one line that names the cause and the fix."""


def format_error_line(error: Exception) -> str:
    """The message without the SQL that engines quote after it, or the stack of macros that dbt adds."""
    message = str(error).split("\nLINE ")[0].split("> in macro ")[0]
    return " ".join(message.split()) or type(error).__name__


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Wraps imports of optional packages, so that a missing one names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise TrainsetError(
            f"the module {error.name} is not installed. Run trainset's install command again with the extra "
            f'{extra} added, as in ".[{extra}]". See docs/installation.md.'
        ) from error
