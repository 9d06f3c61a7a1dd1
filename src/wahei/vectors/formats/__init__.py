"""Readers and writers of word vector files."""
