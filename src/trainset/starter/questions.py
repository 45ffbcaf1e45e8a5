"""Asks what the data cannot decide."""

import sys
from collections.abc import Mapping

import click

from trainset.errors import TrainsetError


def is_interactive() -> bool:
    return sys.stdin.isatty()


def ask_question(question: str, options_by_answer: Mapping[str, str]) -> str:
    """Returns a key of `options_by_answer`. Without a terminal, raises an error that lists the options instead."""
    if not is_interactive():
        raise TrainsetError(f"{question} Pass {' or '.join(options_by_answer.values())}.")
    answer = str(click.prompt(question, type=click.Choice(list(options_by_answer), case_sensitive=False), err=True))
    click.echo(f"To skip this question, pass {options_by_answer[answer]}.", err=True)
    return answer
