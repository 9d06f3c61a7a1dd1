"""`wahei init`."""

import shlex
from importlib.util import find_spec
from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.logging import log


@click.command()
@click.argument("directory")
@click.argument("source_text", required=False)
@click.argument("target_text", required=False)
@options.add_text_options("source-")
@options.add_text_options("target-")
@click.option("-d", "--dictionary", metavar="FILE", help="Word pairs, to split for training and testing.")
@click.option("--parallel", is_flag=True, help="The texts are paired by line.")
@click.option("--upgrade", is_flag=True, help="Convert the project of Wahei 0.2.0 in DIRECTORY.")
@options.force
@options.encoding
def init(directory: str, **arguments: Any) -> None:
    """Create a DVC project, for your own texts or the predefined pairs."""
    for side in ("source_", "target_"):
        language = arguments[f"{side}lang"]
        settings = options.pop_text_settings(arguments, side)
        arguments[f"{side}lang"] = settings if language else None
    wahei.init(directory, **arguments)
    status = (
        "Upgraded the project. Next"
        if arguments["upgrade"]
        else "Created a project. Check its params.yaml, then"
    )
    log.info(f"{status}: cd {shlex.quote(directory)} && dvc repro")
    try:
        # Importing them takes seconds, so import only to raise the error with the install command.
        for module, extra in (("dvc", "pipeline"), ("gensim", "gensim")):
            if not find_spec(module):
                import_extra(module, extra)
    except WaheiError as error:
        log.warning(error)
