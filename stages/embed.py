"""Train one kind of word vectors for both languages."""

from wahei.corpus.corpus import Corpus
from wahei.vectors.formats.dispatch import write_vectors
from wahei.vectors.training import EmbedSettings, train_vector_pair

from .common import CORPUS, SIDES, VECTORS, get_params, parse_entry, run_stage


def embed_corpora(name: str) -> None:
    """Train and write both languages' vectors for entry `name` of `vectors`."""
    settings = parse_entry(EmbedSettings, "vectors", name, random_seed=get_params().random_seed)
    vector_pair = train_vector_pair([Corpus.load(CORPUS / side) for side in SIDES], settings)
    write_vectors(
        {VECTORS / name / f"{side}.vec": vectors for side, vectors in zip(SIDES, vector_pair, strict=True)}
    )


if __name__ == "__main__":
    run_stage(embed_corpora)
