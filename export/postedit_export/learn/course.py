"""One run of learning: each model is trained and then examined.

It always starts from the shipped adapters, so nothing piles up, and text that has left a memory leaves the model.
They are also the ones to beat: an earlier run's may have been trained on what is now held out.
"""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from postedit_ensemble.text import protect
from postedit_export import builds
from postedit_export.bases import T5, XLMR
from postedit_export.learn import exam, exercises, lessons, mt, qe
from postedit_export.learn.lessons import Edit, Lesson
from postedit_export.learn.served import Served, served
from postedit_export.translators import adapter_file


@dataclass(frozen=True)
class Candidate:
    job: str
    adapter: Path
    revision: str
    results: list[exam.Result]

    @property
    def is_better(self) -> bool:
        return all(result.passed for result in self.results)


def learn(edits: list[Edit], name: str, work: Path, say: Callable[[str], None]) -> Iterator[Candidate]:
    """Training goes on from what `work` holds, if that is of the same edits."""
    folder = _own_folder(work, edits, name)
    say(f"Loading {name}")
    with served(name, None) as shipped:
        taught, held = lessons.split(edits, shipped.vocabulary.alphabet)
        say(f"Preparing {len(taught):,} sentences to learn from; {len(held)} more are held out")
        examples = mt.examples(shipped, taught)
        corrected, held_corrected = _with_drafts(shipped, taught[: qe.MOST]), _with_drafts(shipped, held)
        general = list(zip(exercises.rehearsal(), shipped.texts(exercises.rehearsal()), strict=True))
        links = shipped.links(exercises.general())
        shipped_marks = exam.translation(shipped, held, links)
    del shipped  # its weights, before torch loads them again

    def translation(adapters: Path) -> exam.Marks:
        with served(name, adapters) as model:
            return exam.translation(model, held, links)

    def estimation(adapters: Path | None) -> exam.Marks:
        return exam.estimation(adapter_file("qe", adapters), held_corrected)

    translator, estimator = folder / f"{name}.safetensors", folder / "qe.safetensors"
    say("Training translation")
    mt.train(T5[name], examples, translator)
    say("Testing translation")
    found = exam.results(shipped_marks, translation(folder))
    yield Candidate("translation", translator, T5[name].revision_with(translator), found)
    say("Training quality estimation")
    qe.train(corrected, general, estimator)
    say("Testing quality estimation")
    found = exam.results(estimation(None), estimation(folder))
    yield Candidate("quality estimation", estimator, XLMR.revision_with(estimator), found)


def _own_folder(work: Path, edits: list[Edit], name: str) -> Path:
    """What a run on other data or with another recipe has left is deleted."""
    recipe = sorted(path for path in Path(__file__).parent.iterdir() if path.is_file())
    folder = work / builds.digest([repr(edits), adapter_file(name, None), adapter_file("qe", None), *recipe])
    folder.mkdir(parents=True, exist_ok=True)
    for other in set(work.iterdir()) - {folder}:
        shutil.rmtree(other)
    return folder


def _with_drafts(shipped: Served, own: list[Lesson]) -> list[Edit]:
    """Where there is no draft, the confirmed target counts as a post-edit of ours."""
    texts = iter(shipped.texts([lesson.source for lesson in own if not lesson.edit.draft]))
    return [replace(lesson.edit, draft=lesson.edit.draft or protect.unmask(next(texts), lesson.kept)) for lesson in own]
