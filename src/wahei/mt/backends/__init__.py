"""The translation backends: transformers and fairseq."""
