"""The context layers."""

from typing import ClassVar

import numpy as np

from postedit_ensemble.arrays import Floats
from postedit_ensemble.heads import BARRED, Array, Head, relu
from postedit_ensemble.search.states import States

FILE = "context.safetensors"
GENDERS = ("masculine", "feminine", "neuter")
SENTENCES, STATE, WIDTH, HEADS, RANK = 3, 768, 128, 4, 8
OPEN = 0.4  # the probability that a piece needs a gender, and that one, from which its gate opens


class Han(Head):
    """The HAN encoder (Miculicich et al. 2018) on a frozen translator: each source piece attends to the words of each
    of the sentences before, then to those sentences, and a gate lets the result into its state.

    It reads both the sources and our own drafts of them, since a noun's gender is in the German. What it lets in is
    one of three learnt changes, one for each gender, where the paper has any vector: little text teaches that much.
    The gate is shut or open, so a sentence that has no use for its context stays exactly as it was.
    """

    LAYERS: ClassVar = {
        "source": (STATE, WIDTH),
        "target": (3 * STATE, WIDTH),
        "word_memory": (WIDTH, 2 * WIDTH),
        "piece": (STATE, WIDTH),
        "word_query": (WIDTH, WIDTH),
        "sentence": (WIDTH, WIDTH),
        "sentence_memory": (WIDTH, 2 * WIDTH),
        "sentence_query": (WIDTH, WIDTH),
        "distance": (SENTENCES, WIDTH),
        "mix": (2 * WIDTH, WIDTH),
        "gate": (WIDTH, 1),
        "gender": (WIDTH, len(GENDERS)),
    }

    def memory(self, source: Array, target: Array) -> Array:
        """[..., pieces of both sides, 2 * WIDTH]: all that later sentences need of one."""
        words = self.joined([self.read("source", source), self.read("target", target)], axis=-2)
        return self.linear("word_memory", relu(words))

    def logits(self, states: Array, memories: Array, padding: Array) -> tuple[Array, Array]:
        """The gate's [..., pieces] and the genders' [..., pieces, 3].

        `memories` is [..., sentences, pieces, 2 * WIDTH], the nearest first, and `padding` bars what is no piece.
        """
        pieces = relu(self.read("piece", states))
        queries = self.linear("word_query", pieces)[..., None, :, :]
        found = self.attend(queries, memories, padding[..., None, None, :], HEADS).swapaxes(-2, -3)
        sentences = found + relu(self.linear("sentence", found)) + self.weights["distance"][: found.shape[-2]]
        queries = self.linear("sentence_query", pieces)[..., None, :]  # [..., pieces, 1, WIDTH]
        absent = padding[..., None, None, None, :, 0]
        context = self.attend(queries, self.linear("sentence_memory", sentences), absent, HEADS)[..., 0, :]
        mixed = relu(self.linear("mix", self.joined([pieces, context])))
        return self.linear("gate", mixed)[..., 0], self.linear("gender", mixed)

    def changed(self, states: Array, genders: Array) -> Array:
        """`genders` [..., pieces, 3] is one for the gender that a piece is given, and else zero."""
        own = self.read("kind", states)[..., None, :] * genders[..., None]  # [..., pieces, 3, RANK]
        return states + self.joined([genders, own.reshape(*genders.shape[:-1], -1)]) @ self.weights["change"]

    def remember(self, states: list[States]) -> Floats:
        memory: Floats = np.concatenate([self.memory(part.source, part.target) for part in states])
        return memory

    def in_context(self, states: Floats, before: list[Floats]) -> Floats | None:
        """The source's states as the memories of the sentences before change them. None if they do not."""
        nearest, size = before[::-1], max(map(len, before))
        memories = np.stack([np.pad(memory, [(0, size - len(memory)), (0, 0)]) for memory in nearest])
        padding = np.stack([np.arange(size) >= len(memory) for memory in nearest]) * np.float32(BARRED)
        gates, genders = self.logits(states, memories, padding)
        belief = np.exp(self.log_softmax(genders).max(axis=1) - np.logaddexp(0, -gates))
        if not (is_open := belief > OPEN).any():
            return None
        changed: Floats = self.changed(states, np.eye(3, dtype=np.float32)[genders.argmax(axis=1)] * is_open[:, None])
        return changed
