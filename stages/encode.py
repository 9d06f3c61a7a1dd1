"""Write the encoder's word vectors for both languages."""

from wahei.corpus.corpus import Corpus
from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.encoders.word_vectors import encode_vocabulary
from wahei.lm.loading import load_language_model
from wahei.lm.settings import EncoderSettings, EncodeSettings
from wahei.vectors.formats.dispatch import write_vectors

from .common import CORPUS, SIDES, VECTORS, parse_encoder_entry, parse_entry, run_stage


class EncodeEntry(EncodeSettings, frozen=True, kw_only=True):
    """An entry of `encoder_vectors` in params.yaml."""

    encoder: str


def encode_corpora(name: str) -> None:
    """Write both languages' vectors for entry `name` of `encoder_vectors`."""
    settings = parse_entry(EncodeEntry, "encoder_vectors", name)
    encoder_settings = parse_encoder_entry(EncoderSettings, settings.encoder)
    # `pooling` applies to isolated words only: in a context, [CLS] represents the whole sentence.
    encoder = WordEncoder(
        load_language_model(encoder_settings), "mean" if settings.contexts else encoder_settings.pooling
    )
    write_vectors(
        {
            VECTORS / name / f"{side}.vec": encode_vocabulary(encoder, Corpus.load(CORPUS / side), settings)
            for side in SIDES
        }
    )


if __name__ == "__main__":
    run_stage(encode_corpora)
