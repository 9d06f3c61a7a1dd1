"""Saving, loading and running a translation model directory. Its layout is in docs/translation.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from wahei.io.atomic import replace_directory_atomically, write_json
from wahei.io.text_files import FilePath
from wahei.mt.backends import fairseq_backend, marian
from wahei.mt.data import truncate_sentence
from wahei.mt.job import TrainingJob
from wahei.mt.settings import MAX_SENTENCE_TOKENS, MtSettings
from wahei.mt.subword_tokenizer import END, SubwordTokenizer
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

MANIFEST = "translator.json"
_BACKENDS = {"transformers": marian, "fairseq": fairseq_backend}


class _Manifest(msgspec.Struct):
    settings: MtSettings
    training: dict[str, Any]


@dataclass(frozen=True)
class SentenceTranslator:
    """A trained translation model and its tokenizers."""

    directory: Path
    source: SubwordTokenizer
    target: SubwordTokenizer
    settings: MtSettings
    training: dict[str, Any]

    def translate(self, sentences: Sequence[str], beam: int = 4, device: str = "cpu") -> list[str]:
        """Return the normalized, detokenized translations of `sentences`, with beam width `beam` on `device`.

        An empty sentence yields an empty translation.
        """
        if isinstance(sentences, str):
            raise WaheiError(f"`sentences` must be a list, such as [{sentences!r}], got a string")
        if beam < 1:
            raise WaheiError(f"`beam` must be at least 1, got {beam}")
        encoded = list(map(self.source.encode, sentences))
        if truncated_count := sum(len(sentence) > MAX_SENTENCE_TOKENS for sentence in encoded):
            log.warning(
                "Only the first %d tokens of %d long sentences are translated.",
                MAX_SENTENCE_TOKENS,
                truncated_count,
            )
        nonempty_sentences = [truncate_sentence(sentence) for sentence in encoded if sentence != [END]]
        translations = iter(
            _BACKENDS[self.settings.backend].translate_sentences(
                self.directory, nonempty_sentences, beam, device
            )
        )
        return ["" if sentence == [END] else self.target.decode(next(translations)) for sentence in encoded]


def train_translator(job: TrainingJob, checkpoint_directory: Path, output_directory: Path) -> None:
    """Train `job`, resuming from `checkpoint_directory`, and write the model to `output_directory`."""
    checkpoint_directory.mkdir(exist_ok=True)
    with replace_directory_atomically(output_directory) as temp_directory:
        best_checkpoint = _BACKENDS[job.settings.backend].train_model(
            job, checkpoint_directory, temp_directory
        )
        job.data.source.save(temp_directory / "source")
        job.data.target.save(temp_directory / "target")
        training = {
            "sentences": len(job.data.train),
            "dimensions": job.dimensions,
            "tokens": {"source": len(job.source.matrix), "target": len(job.target.matrix)},
            "tokens_from_space": {
                "source": len(job.source.pretrained_ids),
                "target": len(job.target.pretrained_ids),
            },
            "updates": job.update_count,
            "chosen_update": best_checkpoint.update,
            "dev_loss": round(best_checkpoint.dev_loss, 3),
        }
        write_json(temp_directory / MANIFEST, msgspec.to_builtins(_Manifest(job.settings, training)))


def load_translator(model_directory: FilePath) -> SentenceTranslator:
    """Return the translation model in `model_directory`."""
    path = Path(model_directory)
    if not (path / MANIFEST).is_file():
        raise WaheiError(f"{model_directory} is not a translation model: it has no {MANIFEST}")
    try:
        manifest = msgspec.json.decode((path / MANIFEST).read_bytes(), type=_Manifest)
        source, target = SubwordTokenizer.load(path / "source"), SubwordTokenizer.load(path / "target")
    except (OSError, ValueError, RuntimeError, msgspec.MsgspecError) as error:
        raise WaheiError(f"the translation model {model_directory} is damaged: {error}") from error
    return SentenceTranslator(path, source, target, manifest.settings, manifest.training)
