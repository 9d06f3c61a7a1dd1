"""Lemmas, and the rules that turn a word form into its citation form."""
