"""Word alignment links between the tokens of two corpora."""

from typing import NamedTuple

import numpy as np

from wahei.utils.arrays import Floats, Ints


class Links(NamedTuple):
    """Word alignment links, in ascending order of `source`."""

    source: Ints  # indices into the source corpus's tokens
    target: Ints
    forward: Floats  # the posterior that the source token generated the target token
    backward: Floats

    def reversed(self) -> Links:
        """Return the links with source and target exchanged."""
        order = np.argsort(self.target, kind="stable")
        return Links(self.target[order], self.source[order], self.backward[order], self.forward[order])
