import click
import pytest
from click.testing import CliRunner

from wahei.cli.llm import llm
from wahei.cli.main import main
from wahei.cli.messages import format_message, show_parameters_as_options
from wahei.utils.logging import log

COMMANDS = main.commands | {"llm translate": llm.commands["translate"]}


@pytest.mark.parametrize(
    ("command", "message", "expected"),
    [
        ("embed", "`min_count` must be 1", "--min-count must be 1"),
        ("embed", "`output` and `text`", "--output and TEXT"),
        ("embed", "set `force=True`", "set --force"),
        ("embed", 'try `model="cbow"`', "try --model cbow"),
        ("embed", "`depth` is another command's", "`depth` is another command's"),
        ("embed", "run `align_sentences`", "run `wahei align-sentences`"),
        ("embed", "run `wahei induce`", "run `wahei induce`"),
        ("crawl", "`hosts`", "--host"),
        ("llm translate", "set `constrained=False`", "set --free"),
    ],
)
def test_format_message_spells_parameters_as_options(command, message, expected):
    assert format_message(message, COMMANDS[command], main) == expected


def test_nested_command_error_names_its_own_options(tmp_path):
    arguments = ["llm", "space", "model", "--llm", "x", "-o", str(tmp_path / "new"), "--top-layers", "2"]
    result = CliRunner().invoke(main, arguments)
    assert result.stderr == "Error: --top-layers applies only to fine-tuning, which needs --supervised\n"


def test_log_messages_are_rewritten_only_inside_context(caplog, monkeypatch):
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    monkeypatch.setattr(log, "propagate", False)
    context = click.Context(main)
    main.resolve_command(context, ["induce"])
    with show_parameters_as_options(context):
        log.warning("100% `parallel`")
    log.warning("`parallel`")
    assert caplog.messages == ["100% --parallel", "`parallel`"]
