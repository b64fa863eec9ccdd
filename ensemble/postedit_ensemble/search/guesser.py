"""Speculative decoding (Leviathan et al. 2023), for a greedy search that has a thread to itself.

Such a search waits for the weights to come from memory, and a few more rows cost it almost nothing. So a small model
guesses the next tokens, and the large one checks them all in one call. The result is the large one's, bit for bit.
"""

import math

import numpy as np
from rapidfuzz.distance import Prefix

from postedit_ensemble.search import kernels
from postedit_ensemble.search.decoder import Decoder, Seat, Sentence
from postedit_ensemble.search.network import Network

_MOST = 7
_WORTH_MORE = 0.5  # the probability of all the guesses so far


class Guesser:
    """For one thread, and one sentence at a time. Its network has the large model's vocabulary."""

    def __init__(self, network: Network) -> None:
        self._decoder, self._shape = Decoder(network), network.shape
        self._guessed_for: Sentence | None = None
        self._seat: Seat | None = None
        self._fed: list[int] = []

    def guess(self, sentence: Sentence, written: tuple[int, ...]) -> list[int]:
        """The tokens that may follow, short of the end, and as far as the sentence has room for them."""
        seat, known = self._seated(sentence), [self._shape.start, *written]
        kept = min(Prefix.similarity(self._fed, known), len(written))
        self._decoder.cut(seat, kept)
        guesses, new, sureness = list[int](), known[kept:], 1.0
        self._fed = known[:kept]
        while len(guesses) < min(_MOST, sentence.limit - len(known)) and sureness > _WORTH_MORE:
            logits, _ = self._decoder.feed(seat.rows, [new], wanted=[len(new) - 1])
            self._fed += new
            ((column, _),), (total,) = kernels.rank(logits, np.array([2]))
            new = [self._decoder.token(seat, int(column))]
            if new == [self._shape.end]:
                break
            guesses += new
            sureness *= math.exp(logits[0, column] - total)
        return guesses

    def _seated(self, sentence: Sentence) -> Seat:
        if self._seat is None or self._guessed_for is not sentence:
            if self._seat:
                self._decoder.release(self._seat)
            self._seat = self._decoder.seat(Sentence(sentence.source, 1, sentence.limit, sentence.extras))
            self._guessed_for, self._fed = sentence, []
            assert self._seat  # the decoder is empty
            self._decoder.encode([self._seat])
        return self._seat
