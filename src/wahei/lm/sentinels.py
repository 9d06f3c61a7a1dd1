"""The sentinel tokens that replace masked spans in T5 models."""

from wahei.lm.loading import LanguageModel

_SENTINEL_COUNT = 100


def is_byte_level(model: LanguageModel) -> bool:
    """Return whether `model` has ByT5's byte-level tokenizer."""
    return type(model.tokenizer).__name__ == "ByT5Tokenizer"


def get_sentinel_ids(model: LanguageModel) -> list[int]:
    """Return the sentinel IDs of `model` in order of use, or an empty list if it has none."""
    tokenizer = model.tokenizer
    if is_byte_level(model):
        # ByT5 was trained with the last bytes as sentinels, not with its tokenizer's <extra_id_N>.
        last_byte_id = tokenizer.convert_tokens_to_ids(chr(255))
        return list(range(last_byte_id, last_byte_id - _SENTINEL_COUNT, -1))
    vocabulary = tokenizer.get_vocab()
    # mT5's sentinels are regular subwords with a leading space marker.
    names = (f"{space}<extra_id_{index}>" for index in range(_SENTINEL_COUNT) for space in ("▁", ""))
    sentinel_names = [name for name in names if name in vocabulary]
    return [vocabulary[name] for name in sentinel_names if name[0] == sentinel_names[0][0]]
