"""Word alignment: training, decoding, symmetrization and the formats of links."""
