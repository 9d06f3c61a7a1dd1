"""The stored models: shared vector spaces and induced dictionaries."""
