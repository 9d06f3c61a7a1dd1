"""Tiny generative models of the chapter 6 architectures, with random weights and small tokenizers."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from helpers.tiny_models import ARCHITECTURES, LETTERS

_T5, _BART, _GPT, _LLAMA = (ARCHITECTURES[name][1] for name in ("mt5", "mbart", "gpt2", "llama"))
_XGLM = {"d_model": 16, "num_layers": 2, "attention_heads": 2, "ffn_dim": 32}
# Model type, configuration sizes, and the tokenizer's special-token template.
GENERATORS = {
    "mt5": ("mt5", _T5, "$A </s>"),
    "byt5": ("t5", _T5, None),
    "xglm": ("xglm", _XGLM, "</s> $A"),
    "mbart": ("mbart", _BART | {"decoder_start_token_id": 1, "forced_eos_token_id": None}, "en_XX $A </s>"),
    "mgpt": ("gpt2", _GPT, "$A"),
    "llama": ("llama", _LLAMA | {"num_key_value_heads": 1}, "<s> $A"),
    "chat": ("llama", _LLAMA, "<s> $A"),
    "bloom": ("bloom", _GPT, "$A"),
    "mamba": ("mamba", {"hidden_size": 16, "num_hidden_layers": 2}, "$A"),
    "windowed": ("mistral", _LLAMA | {"num_key_value_heads": 1, "sliding_window": 8}, "<s> $A"),
    "recurrent": (
        "lfm2",
        _LLAMA | {"num_key_value_heads": 1, "num_hidden_layers": 2, "full_attn_idxs": [1]},
        "<s> $A",
    ),
}
_CHAT = "<s>{% for turn in messages %}{{ turn.role }}: {{ turn.content }}</s>{% endfor %}<s>model: "
_SPECIAL = ["<pad>", "</s>", "<unk>", "<s>", "<mask>", "en_XX"]


def tiny_generator(name, directory):
    """Save the model `name` in `directory`, and return the path as a string."""
    model_type, sizes, template = GENERATORS[name]
    tokenizer = _build_tokenizer(name, template) if template else transformers.ByT5Tokenizer()
    tokenizer.save_pretrained(directory)
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 3}
    config = transformers.AutoConfig.for_model(model_type, **ids, **sizes)
    config.tokenizer_class = type(tokenizer).__name__
    model_class = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
    torch.manual_seed(0)
    network = getattr(transformers, model_class).from_config(config)
    for weights in network.parameters():
        if weights.dim() == 2:  # large enough for the answer to depend on the whole prompt
            torch.nn.init.normal_(weights, std=0.4)
    network.save_pretrained(directory)
    return str(directory)


def _build_tokenizer(name, template):
    """Return a SentencePiece-style tokenizer: a word's first subword includes the preceding space."""
    letters = LETTERS + LETTERS[:26].upper() + ".:'"
    prompt_words = ["The", "word", "in", "is", "English", "Italian", "Translate", "to"]
    pieces = [*_SPECIAL, "▁", *letters, *(f"▁{start}" for start in [*LETTERS[:26], *prompt_words])]
    if name == "mt5":
        pieces += [f"▁<extra_id_{index}>" for index in reversed(range(20))]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        template, special_tokens=[(token, index) for index, token in enumerate(_SPECIAL)]
    )
    special_tokens = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>", "bos_token": "<s>"}
    if name == "mbart":
        special_tokens["mask_token"] = "<mask>"
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, chat_template=_CHAT if name == "chat" else None, **special_tokens
    )
