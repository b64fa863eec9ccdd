"""The step that post-edits each target, with no look at its source."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import batched, pairwise
from pathlib import Path

from postedit.results import Change, Link
from postedit_ensemble import futures
from postedit_ensemble.ape.editor import Editor
from postedit_ensemble.ape.reader import Reader
from postedit_ensemble.qe.scores import TRAINED_PAIR
from postedit_ensemble.runtime import cores
from postedit_ensemble.steps.pool import Pool
from postedit_ensemble.steps.work import Sentence, Tensors, Work
from postedit_ensemble.suggest.pieces import Pieces
from postedit_ensemble.text.protect import without_tags

ENCODER_FOLDER, TAGGER_FILE, REVISION_FILE = "ape/1/encoder", "ape/1/tagger.safetensors", "ape/1/revision.txt"
_GROUP, _EARLIER = 16, 1000  # drafts that a thread takes at a time; characters of the one before that are read

type Pair = tuple[str, Sentence]  # with the target before it


class PostEdit:
    def __init__(self, repository: Path) -> None:
        self._revision = (repository / REVISION_FILE).read_text(encoding="utf-8")
        self._reader = Reader(repository / ENCODER_FOLDER, Pieces.of(repository))
        self._editor = Editor(repository / TAGGER_FILE, self._reader)
        self._pool = Pool(cores())
        self._reader.read(["Ja"])  # so that Numba compiles before the server is ready

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Tensors | Future[Tensors]:
        work = Work.unpack(inputs)
        if not work.options.post_edit or work.options.pair != TRAINED_PAIR:
            return {"done": inputs["work"]}
        work.models["ape"] = self._revision
        own, pairs = {id(sentence) for sentence in work.sentences}, list[Pair]()
        for run in work.runs:
            for earlier, sentence in pairwise(
                [Sentence("", ""), *(s for s in run if s.has_words and _has_letters(s.target))]
            ):
                pairs += [(earlier.target[-_EARLIER:] * work.options.context, sentence)] * (id(sentence) in own)
        done = self._pool.map(self._edit, list(batched(pairs, _GROUP)), work.deadline)
        return futures.then(futures.gather(done), lambda _: work.pack())

    def close(self) -> None:
        self._pool.close()

    def _edit(self, pairs: tuple[Pair, ...]) -> None:
        texts = list({text for earlier, sentence in pairs for text in (earlier, sentence.target)})
        states = dict(zip(texts, self._reader.read(texts), strict=True))
        for earlier, sentence in pairs:
            draft = sentence.target
            sentence.target, sentence.changes = self._editor.edit(draft, states[draft], states[earlier], sentence.terms)
            if sentence.changes:
                moved = map(partial(_moved, sentence.changes), sentence.links)
                sentence.links = [link for link in moved if link.target[0] < link.target[1]]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, without_tags(text)))


def _moved(changes: list[Change], link: Link) -> Link:
    """An edit is of one word, so the new word takes the old one's links."""
    start, end = link.target
    for change in changes:
        if change.old_start <= link.target[0] < change.old_end:
            return replace(link, target=(change.start, change.end))
        if change.old_end <= link.target[0]:
            start, end = (at + change.end - change.old_end for at in link.target)
    return replace(link, target=(start, end))
