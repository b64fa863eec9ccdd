"""What a model had in mind during one search, for the heads that read it."""

from dataclasses import dataclass, field

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.search.beam import Tokens


@dataclass(frozen=True)
class States:
    source: Floats  # [source pieces, width], the encoder's last
    target: Floats  # [target pieces, taps * width]. A row has read the pieces before its own


@dataclass
class Trace:
    """Filled as the search goes. Source states that are there from the start take the encoder's place."""

    source: Floats | None = None
    after: dict[Tokens, Floats] = field(default_factory=dict)  # the states of the turn that each hypothesis took

    def take(self, tokens: Tokens) -> States:
        """Those on the way to one result. The rest are let go."""
        assert self.source is not None
        turns = [self.after[tokens[:size]] for size in range(max(1, len(tokens))) if tokens[:size] in self.after]
        self.after.clear()
        return States(self.source, np.concatenate(turns))
