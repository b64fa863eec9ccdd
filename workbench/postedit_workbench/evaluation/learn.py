"""Learning from SAP's post-edits: every fifth is never shown to it, and gives the figures."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from postedit import Client
from postedit_export import builds
from postedit_export.corpora import parallel, sap
from postedit_export.learn import course, exam
from postedit_export.learn.lessons import Edit, latest
from postedit_workbench import server, session
from postedit_workbench.evaluation.mt import bleu


@contextlib.contextmanager
def adapters(data: Path, mt_model: str, show: Callable[[course.Candidate], None]) -> Iterator[Path]:
    """A folder of those that `postedit learn` would install. The training is kept in the cache, to be resumed."""
    work = builds.cache_folder() / "learned-from-sap"
    with tempfile.TemporaryDirectory() as folder:
        for candidate in course.learn(latest(_split(data)[0]), mt_model, work, session.messages.print):
            show(candidate)
            if candidate.is_better:
                shutil.copy(candidate.adapter, folder)
        yield Path(folder)


def evaluate(mt_model: str, adapters: Path | None, data: Path, every: int) -> dict[str, str]:
    flores = parallel.read_evaluation(data, "flores200-devtest")[::every]
    with server.serve(server.repository([mt_model], adapters)) as running, Client(running.grpc_url) as client:
        return _figures(client, _split(data)[1], flores)


def _split(data: Path) -> tuple[list[Edit], list[Edit]]:
    edits = [Edit(source, target, draft) for source, draft, target in sap.read(data)]
    return [edit for index, edit in enumerate(edits) if index % 5 != 4], edits[4::5]


def _figures(client: Client, edits: list[Edit], flores: list[tuple[str, str]]) -> dict[str, str]:
    def translated(sources: list[str]) -> list[str]:
        return [result.text for result in client.translate(sources, estimate=False, align=False)]

    def pearson(drafts: list[Edit]) -> str:
        segments = client.estimate([edit.source for edit in drafts], [edit.draft for edit in drafts])
        return f"{exam.pearson([1 - (segment.quality or 0) for segment in segments], drafts):.3f}"

    targets, ours = [edit.target for edit in edits], translated([edit.source for edit in edits])
    models = client.translate("Save the file.").models
    return {
        "models": f"{models['mt']}, {models['qe']}",
        "TER, cased": f"{exam.ter(ours, targets):.2f}",
        "BLEU": bleu(ours, targets),
        "QE Pearson, SAP's drafts": pearson(edits),
        "QE Pearson, its own drafts": pearson(
            [Edit(e.source, e.target, own) for e, own in zip(edits, ours, strict=True)]
        ),
        f"BLEU, {len(flores):,} of flores200": bleu(translated([s for s, _ in flores]), [t for _, t in flores]),
    }
