"""Builds the Triton model repository: the template, with the exported models added."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import track
from safetensors.numpy import load_file

from postedit_ensemble.steps import infill, qe
from postedit_ensemble.suggest.pieces import LOWER_FILE, PIECES_FILE
from postedit_export import builds, translators
from postedit_export.bases import XLMR, XLMR_PIECES
from postedit_export.graphs import infiller, xlmr

_PACKAGE = Path(__file__).parent
_TEMPLATE = _PACKAGE / "model_repository"


def build(mt_models: list[str], adapters: Path | None = None, before_work: Callable[[], None] = lambda: None) -> Path:
    """The folder to give Triton as --model-repository. `before_work` runs only if it has to be built."""
    models = translators.resolve(mt_models, adapters)
    qe_adapter, suggest_adapter = (translators.adapter_file(name, adapters) for name in ("qe", "suggest"))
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
        jobs += [partial(_export_qe, qe_adapter, root), partial(_export_infill, suggest_adapter, root)]
        for job in track(jobs, "Exporting models", console=Console(stderr=True)):
            job()

    key = builds.digest([*revisions, *map(XLMR.revision_with, (qe_adapter, suggest_adapter)), *template, *code])
    return builds.built(f"repository-{key}", write) / "models"


def _export_qe(adapter: Path, root: Path) -> None:
    base = XLMR.fetch()
    xlmr.export(base, adapter, root / "qe_encoder/1/model.onnx")
    shutil.copyfile(base / "tokenizer.json", root / qe.TOKENIZER_FILE)
    (root / qe.REVISION_FILE).write_text(XLMR.revision_with(adapter), encoding="utf-8")


def _export_infill(adapter: Path, root: Path) -> None:
    infiller.export(XLMR.fetch(), adapter, root / infill.MODEL_FOLDER)
    shutil.copyfile(XLMR.file(XLMR_PIECES), root / PIECES_FILE)
    (root / LOWER_FILE).write_bytes(bytes(load_file(adapter)["usually_lower"].tolist()))
    (root / infill.REVISION_FILE).write_text(XLMR.revision_with(adapter), encoding="utf-8")
