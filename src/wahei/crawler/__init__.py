"""A polite, resumable crawler for news articles."""
