"""Bilingual dictionaries: word pairs, file formats, splits, seed selection and review decisions."""
