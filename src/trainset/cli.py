"""The `trainset` command. Its subcommands are the modules of `trainset.commands`."""

import importlib
import os
import pkgutil
from typing import Any

import click

from trainset import commands
from trainset.errors import format_error_line


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            help_command = f"{(error.ctx or ctx).command_path} --help"
            raise click.UsageError(f"{error.format_message()} See '{help_command}'.") from error
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise
        except Exception as error:
            if os.environ.get("TRAINSET_DEBUG"):
                raise
            raise click.ClickException(format_error_line(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="trainset")
def main() -> None:
    """Set up, audit, review and train on the training sets of a dbt project."""
