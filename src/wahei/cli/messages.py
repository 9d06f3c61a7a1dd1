"""Translates the Python parameters that the library's messages name into command-line options."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import click

from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_PARAMETER_PATTERN = re.compile(r"`(\w+)(?:=([^`]+))?`")
_COMMAND_KEY = "wahei.command"


class CommandGroup(click.Group):
    """A group that records the innermost running command for `show_parameters_as_options`."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Return click's resolution of `args`, and store the command in `ctx.meta`."""
        resolution = super().resolve_command(ctx, args)
        ctx.meta[_COMMAND_KEY] = resolution[1]
        return resolution


@contextmanager
def show_parameters_as_options(root_context: click.Context) -> Iterator[None]:
    """Apply `format_message` to log records and to a `WaheiError`, which becomes a `ClickException`.

    `root_context` is the context of the root command.
    """

    def format_for_command(message: str) -> str:
        return format_message(message, root_context.meta.get(_COMMAND_KEY), root_context.command)

    def format_record(record: logging.LogRecord) -> bool:
        record.msg, record.args = format_for_command(record.getMessage()), ()
        return True

    log.addFilter(format_record)
    try:
        yield
    except WaheiError as error:
        raise click.ClickException(format_for_command(str(error))) from error
    finally:
        log.removeFilter(format_record)


def format_message(message: str, command: click.Command | None, root: click.Command) -> str:
    """Return `message` with each `name` or `name=value` in backticks spelled as on the command line.

    A name is looked up among the parameters of `command`, then among the subcommands of `root`.
    Other text in backticks is unchanged.
    """

    def format_match(match: re.Match[str]) -> str:
        name, value = match.groups()
        dashed_name = name.replace("_", "-")
        for parameter in command.params if command else ():
            if parameter.name == name or f"--{dashed_name}" in parameter.opts:
                return _format_parameter(parameter, value)
        is_command = isinstance(root, click.Group) and dashed_name in root.commands
        return f"`wahei {dashed_name}`" if is_command and value is None else match[0]

    return _PARAMETER_PATTERN.sub(format_match, message)


def _format_parameter(parameter: click.Parameter, value: str | None) -> str:
    if isinstance(parameter, click.Argument):
        return parameter.human_readable_name
    if value == "False" and parameter.secondary_opts:
        return parameter.secondary_opts[0]
    option = max(parameter.opts, key=len)
    return option if value is None or value == "True" else option + " " + value.strip("'\"")
