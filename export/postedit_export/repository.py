"""Builds the Triton model repository: the template, with the exported models added."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import track
from safetensors.numpy import load_file

from postedit_ensemble.cuda.device import Device
from postedit_ensemble.qe.blend import HEADS, Blend
from postedit_ensemble.steps import ape, infill, qe, refine
from postedit_ensemble.suggest.pieces import LOWER_FILE, PIECES_FILE
from postedit_export import builds, translators
from postedit_export.bases import T5, XLMR, XLMR_PIECES
from postedit_export.graphs import t5, xlmr
from postedit_export.graphs.half_network import HalfWriter
from postedit_export.graphs.network import NetworkWriter
from postedit_export.t5_tokens import t5_tokenizer

_PACKAGE = Path(__file__).parent
_TEMPLATE = _PACKAGE / "model_repository"
_REFINER = T5["t5-small"]
_WRITERS: dict[Device, type[NetworkWriter]] = {"cpu": NetworkWriter, "cuda": HalfWriter}


def build(
    mt_models: list[str],
    adapters: Path | None = None,
    before_work: Callable[[], None] = lambda: None,
    device: Device = "cpu",
) -> Path:
    """The folder to give Triton as --model-repository. `before_work` runs only if it has to be built."""
    models, kind = translators.resolve(mt_models, adapters), _WRITERS[device]
    others = {"qe": (XLMR, _export_qe), "suggest": (XLMR, _export_infill), "refine": (_REFINER, _export_refiner)}
    others["ape"] = XLMR, _export_ape
    files = {name: translators.adapter_file(name, adapters) for name in others}
    template = sorted(path for path in _TEMPLATE.glob("*/**/*") if path.suffix in (".pbtxt", ".py"))
    code = sorted([*_PACKAGE.glob("*.py"), *_PACKAGE.glob("graphs/*.py")])
    revisions = [f"{model.pair} {model.revision}" for model in models]
    revisions += [base.revision_with(files[name]) for name, (base, _) in others.items()]

    def write(folder: Path) -> None:
        before_work()
        root = folder / "models"
        for path in template:
            copy = root / path.relative_to(_TEMPLATE)
            (root / path.relative_to(_TEMPLATE).parts[0] / "1").mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        for base in {XLMR, _REFINER, *(model.base for model in models if isinstance(model, translators.T5))}:
            base.fetch()  # with the hub's own progress bars, before ours
        jobs = [partial(translators.export, model, root / "mt/1" / model.pair, kind) for model in models]
        jobs += [partial(export, files[name], root, kind) for name, (_, export) in others.items()]
        for job in track(jobs, "Exporting models", console=Console(stderr=True)):
            job()

    heads = [path for model in models for path in model.heads.values()]
    key = builds.digest([device, *revisions, *heads, translators.qe_translator().revision, *template, *code])
    return builds.built(f"repository-{key}", write) / "models"


def _export_qe(adapter: Path, root: Path, kind: type[NetworkWriter]) -> None:
    xlmr.export_estimator(XLMR.fetch(), adapter, root / qe.ENCODER_FOLDER, kind)
    translators.qe_translator().export(root / qe.TRANSLATOR_FOLDER, kind)
    weights = load_file(adapter)
    (root / qe.BLEND_FILE).write_bytes(msgspec.json.encode(Blend([weights[head].tolist() for head in HEADS])))
    (root / qe.REVISION_FILE).write_text(XLMR.revision_with(adapter), encoding="utf-8")


def _export_infill(adapter: Path, root: Path, kind: type[NetworkWriter]) -> None:
    xlmr.export(XLMR.fetch(), adapter, root / infill.MODEL_FOLDER, kind)
    shutil.copyfile(XLMR.file(XLMR_PIECES), root / PIECES_FILE)
    (root / LOWER_FILE).write_bytes(bytes(load_file(adapter)["usually_lower"].tolist()))
    (root / infill.REVISION_FILE).write_text(XLMR.revision_with(adapter), encoding="utf-8")


def _export_ape(adapter: Path, root: Path, kind: type[NetworkWriter]) -> None:
    xlmr.export(XLMR.fetch(), None, root / ape.ENCODER_FOLDER, kind)
    shutil.copyfile(adapter, root / ape.TAGGER_FILE)
    (root / ape.REVISION_FILE).write_text(XLMR.revision_with(adapter), encoding="utf-8")


def _export_refiner(adapter: Path, root: Path, kind: type[NetworkWriter]) -> None:
    base = _REFINER.fetch()
    t5.export(base, adapter, root / refine.MODEL_FOLDER, kind)
    t5_tokenizer(base).save(str(root / refine.TOKENIZER_FILE))
    (root / refine.REVISION_FILE).write_text(_REFINER.revision_with(adapter), encoding="utf-8")
