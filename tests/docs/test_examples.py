"""The links, commands and Python examples of the README and the docs."""

import ast
import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import wahei
from benchmarks.registry import find_benchmarks
from helpers.synthetic_languages import generate_language_pair
from wahei.cli.main import main
from wahei.mapping.presets import PRESETS
from wahei.utils.logging import log

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# Their examples need a pretrained model, neural training, DVC or the network, so they are only parsed.
PARSED_ONLY_PAGES = {"crawling", "encoders", "language-models", "pipeline", "translation"}
# `review` serves until it is interrupted, and self-learning does not converge on so small a text.
PARSED_ONLY_COMMAND = re.compile(r"review .*|align (?!.*-d ).*")
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read_page(page):
    return page.read_text(encoding="utf-8")


def split_commands(block):
    """Return the arguments of each `wahei` command in a shell block, without redirections."""
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line.partition(" > ")[0], True)[1:] for line in lines if line.startswith("wahei ")]


def find_examples(page):
    """Return the examples of `page` in order: a list of arguments for a command, and a string for Python."""
    examples = []
    for language, block in CODE_BLOCK.findall(read_page(page)):
        if language == "python":
            examples.append(block)
        elif language == "sh":  # a block without a language is a synopsis
            examples += split_commands(block)
    return examples


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE_BLOCK.sub("", read_page(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def resolve_command(arguments):
    """Return the command that `arguments` name, and the remaining arguments."""
    command = main
    while isinstance(command, click.Group) and arguments and re.fullmatch("[a-z][a-z-]*", arguments[0]):
        name, *arguments = arguments
        command = command.get_command(click.Context(command), name)
        assert command, f"unknown command {name}"
    return command, arguments


def resolve_name(name):
    """Return the object with the dotted `name`, by attribute access alone."""
    value = wahei
    for attribute in name.split(".")[1:]:
        value = getattr(value, attribute)
    return value


def parametrize_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@parametrize_pages(PAGES)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", CODE_BLOCK.sub("", read_page(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in find_anchors(target), link


def test_shell_examples_parse():
    examples = [example for page in PAGES for example in find_examples(page) if isinstance(example, list)]
    assert examples
    for example in examples:
        command, arguments = resolve_command(example)
        with command.make_context(command.name, arguments):
            pass


def test_inline_commands_have_valid_options():
    mentions = [text for page in PAGES for text in re.findall(r"`wahei ([a-z][^`]*)`", read_page(page))]
    assert mentions
    for mention in mentions:
        command, arguments = resolve_command(mention.split())
        options = {name for parameter in command.params for name in parameter.opts + parameter.secondary_opts}
        assert {argument for argument in arguments if argument.startswith("--")} <= options, mention


def test_benchmark_names_exist():
    text = "".join(map(read_page, PAGES))
    mentions = set(re.findall(r"python -m benchmarks ([a-z]+) ([a-z-]+)", text))
    assert mentions
    assert mentions <= {(subject, name) for subject, names in find_benchmarks().items() for name in names}


def test_inline_python_names_resolve():
    names = {name for page in PAGES for name in re.findall(r"`(wahei\.[\w.]+)", read_page(page))}
    assert names
    for name in names - {"wahei.io.outputs", "wahei.stages", "wahei.stages.NAME"}:
        assert callable(resolve_name(name)), name


@parametrize_pages([page for page in PAGES if "```python" in read_page(page)])
def test_python_examples_match_signatures(page):
    namespace = {}
    blocks = [example for example in find_examples(page) if isinstance(example, str)]
    nodes = [node for block in blocks for node in ast.walk(ast.parse(block))]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(ast.Module(imports, []), page.name, "exec"), namespace)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    for call in calls:
        name = ast.unparse(call.func)
        if re.fullmatch(r"[\w.]+", name) and name.partition(".")[0] in namespace:
            keywords = {keyword.arg: keyword.value for keyword in call.keywords}
            inspect.signature(eval(name, namespace)).bind(*call.args, **keywords)


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    """A directory with the files that the examples read, in two synthetic languages."""
    directory = tmp_path_factory.mktemp("examples")
    pair = generate_language_pair(line_count=800, word_count=160)
    english = {pair.words[index][0]: word for index, word in enumerate(["water", "school"])}
    source = [" ".join(english.get(word, word) for word in line.split()) for line in pair.source]
    files = {
        "en.txt": source,
        "mni.txt": pair.target,
        "corpus.txt": map(" ||| ".join, zip(source, pair.target, strict=True)),
        "en/news.txt": source[:200],
        "mni/news.txt": pair.target[:200],
        "seeds.tsv": map("\t".join, pair.words[30:]),
        "test.tsv": map("\t".join, pair.words[2:30]),
    }
    for name, lines in files.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    paths = (directory / name for name in ("en.txt", "mni.txt", "seeds.tsv"))
    wahei.induce(*paths, source_lang="en", target_lang="mni", parallel=True, output=directory / "model")
    return directory


@pytest.mark.integration
@parametrize_pages([page for page in PAGES if page.stem not in PARSED_ONLY_PAGES and find_examples(page)])
def test_examples_run(page, input_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(input_directory, tmp_path / "work"))
    monkeypatch.setattr("wahei.mapping.presets.PRESETS", dict(PRESETS))  # an example adds a preset
    for name in ("handlers", "level", "propagate"):  # the command reconfigures logging
        monkeypatch.setattr(log, name, getattr(log, name))
    for example in find_examples(page):
        if isinstance(example, str):
            (tmp_path / "example.py").write_text(example, encoding="utf-8")
            runpy.run_path(tmp_path / "example.py")
        elif not PARSED_ONLY_COMMAND.fullmatch(shlex.join(example)):
            result = CliRunner().invoke(main, example, catch_exceptions=False)
            assert result.exit_code == 0, f"wahei {shlex.join(example)}: {result.output}"
