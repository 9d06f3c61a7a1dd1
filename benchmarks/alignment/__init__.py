"""Word alignment, sentence alignment and sentence pair scoring."""
