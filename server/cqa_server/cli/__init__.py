"""The `cqa` command. Each module here holds one command, and imports the engine only when it runs."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from cqa_engine.errors import CqaError


class Commands(click.Group):
    """Finds `cqa NAME` as `command` in the module NAME_command."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = [module.name for module in pkgutil.iter_modules(__path__)]
        return sorted(name.removesuffix("_command") for name in modules if name.endswith("_command"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{__name__}.{cmd_name}_command").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CqaError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="cqa-assistant")
def main() -> None:
    """A moderation assistant for question-and-answer sites.

    Start with `cqa serve`. Everything is kept in the folder CQA_HOME, by default your user data folder.
    """
