import json

import pytest
from click.testing import CliRunner

from helpers.synthetic_data import format_tsv, generate_parallel_text
from wahei.cli.main import main


@pytest.mark.integration
def test_encoder_commands_build_fused_model_from_two_texts(tmp_path, write_file, monkeypatch):
    source, target, pairs = generate_parallel_text(600, 60)
    for name, content in {"s.txt": "\n".join(source), "t.txt": "\n".join(target)}.items():
        write_file(name, content)
    for name, part in {"train": pairs[:35], "dev": pairs[35:45], "test": pairs[45:]}.items():
        write_file(f"{name}.tsv", format_tsv(part))
    monkeypatch.chdir(tmp_path)
    for command in (
        "embed s.txt --lang en --dimensions 16 -o s.vec",
        "embed t.txt --lang no --dimensions 16 -o t.vec",
        "align s.vec t.vec -d train.tsv --method procrustes -o static",
        "embert s.txt t.txt -d train.tsv --dimensions 8 --epochs 1 -o embert",
        "encode s.txt --lang en --encoder embert --contexts 2 -o encoded.vec",
        "tune static --encoder embert --top-layers 1 --epochs 1 -o tuned",
        "fuse static tuned --dev dev.tsv -o fused",
        "evaluate fused test.tsv --format json",
    ):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["p_at_1"] > 90
    assert (tmp_path / "encoded.vec").read_text().partition("\n")[0].endswith(" 8")
    assert json.loads((tmp_path / "tuned/model.json").read_text())["training"]["top_layers"] == 1
