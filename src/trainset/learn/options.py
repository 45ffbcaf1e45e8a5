"""Options that the commands of these tables share."""

from collections.abc import Callable
from typing import Any

import click

key = click.option("--key", multiple=True, required=True, metavar="COLUMN", help="The row's key. Repeat for several.")
state = click.option("--state", metavar="TABLE", help="Do not fit: use the _state table of an earlier run.")
encoder = click.option(
    "--encoder", metavar="NAME", help="A Hugging Face model or directory. By default, all-MiniLM-L6-v2 or dinov2-small."
)
kind = click.option(
    "--kind", type=click.Choice(["text", "image"]), help="What the values are. By default, it is detected from them."
)
seed = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, help="The seed of random choices.")


def output(suffix: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option("--output", "-o", metavar="TABLE", help=f"The table to write. By default, MODEL_{suffix}.")
