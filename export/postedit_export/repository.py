"""Builds the Triton model repository: the template, with the exported models added."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import track

from postedit_ensemble.steps.qe import REVISION_FILE, TOKENIZER_FILE
from postedit_export import builds, translators
from postedit_export.bases import XLMR
from postedit_export.graphs import xlmr

_PACKAGE = Path(__file__).parent
_TEMPLATE = _PACKAGE / "model_repository"


def build(mt_models: list[str], adapters: Path | None = None, before_work: Callable[[], None] = lambda: None) -> Path:
    """The folder to give Triton as --model-repository. `before_work` runs only if it has to be built."""
    models = translators.resolve(mt_models, adapters)
    qe_adapter = translators.adapter_file("qe", adapters)
    template = sorted(path for path in _TEMPLATE.glob("*/**/*") if path.suffix in (".pbtxt", ".py"))
    code = sorted([*_PACKAGE.glob("*.py"), *_PACKAGE.glob("graphs/*.py")])
    revisions = [f"{model.pair} {model.revision}" for model in models]

    def write(folder: Path) -> None:
        before_work()
        root = folder / "models"
        for path in template:
            copy = root / path.relative_to(_TEMPLATE)
            (root / path.relative_to(_TEMPLATE).parts[0] / "1").mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        for base in {XLMR, *(model.base for model in models if isinstance(model, translators.T5))}:
            base.fetch()  # with the hub's own progress bars, before ours
        jobs = [partial(model.export, root / "mt/1" / model.pair) for model in models]
        for job in track(
            [*jobs, partial(_export_qe, qe_adapter, root)], "Exporting models", console=Console(stderr=True)
        ):
            job()

    key = builds.digest([*revisions, XLMR.revision_with(qe_adapter), *template, *code])
    return builds.built(f"repository-{key}", write) / "models"


def _export_qe(adapter: Path, root: Path) -> None:
    base = XLMR.fetch()
    xlmr.export(base, adapter, root / "qe_encoder/1/model.onnx")
    shutil.copyfile(base / "tokenizer.json", root / TOKENIZER_FILE)
    (root / REVISION_FILE).write_text(XLMR.revision_with(adapter), encoding="utf-8")
