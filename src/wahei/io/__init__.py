"""File input and output: archives, text, tables, atomic writes and the output guard."""
