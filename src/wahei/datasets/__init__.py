"""A language pair's data in the pipeline: configuration, downloads and cleaning."""
