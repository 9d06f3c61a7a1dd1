"""Tiny Hugging Face models with random weights and a character-level tokenizer."""

import string

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

LETTERS = string.ascii_lowercase + string.digits + "".join(map(chr, range(0x981, 0x9CE)))
_BERT = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
_T5 = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 3, "num_heads": 2, "decoder_start_token_id": 0}
_BART = {"d_model": 16} | {
    f"{half}_{name}": size
    for half in ("encoder", "decoder")
    for name, size in (("layers", 3), ("attention_heads", 2), ("ffn_dim", 32))
}
ARCHITECTURES = {
    "bert": ("AutoModelForMaskedLM", _BERT, "[CLS] $A [SEP]"),
    "xlm-roberta": ("AutoModelForMaskedLM", _BERT, "[CLS] $A [SEP]"),
    "mt5": ("AutoModelForSeq2SeqLM", _T5, "$A [SEP]"),
    "mbart": ("AutoModelForSeq2SeqLM", _BART, "$A [SEP]"),
    "gpt2": ("AutoModelForCausalLM", {"n_embd": 16, "n_layer": 3, "n_head": 2}, "$A"),
    "llama": ("AutoModelForCausalLM", _BERT, "[CLS] $A"),
}


def tiny_model(architecture, directory):
    """Save a model of `architecture` in `directory`, and return the path as a string."""
    model_class, sizes, template = ARCHITECTURES[architecture]
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    tokens = [*special.values(), *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    tokenizer = Tokenizer(
        models.WordPiece({token: index for index, token in enumerate(tokens)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing(
        template, special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(directory)
    ids = {"vocab_size": len(tokens), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **ids, **sizes)
    getattr(transformers, model_class).from_config(config).save_pretrained(directory)
    return str(directory)
