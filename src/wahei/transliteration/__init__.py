"""An unsupervised transliteration model."""
