"""The translation models that --mt-model can name, each exported with its vocabulary."""

import json
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from postedit.errors import InvalidInput
from postedit_ensemble.align import aligner
from postedit_ensemble.context import han
from postedit_ensemble.mt import prompts
from postedit_ensemble.mt.vocabulary import CARD_FILE, NONE, SOURCE_SPM, TARGET_SPM, TOKENIZER_FILE, Card, Vocabulary
from postedit_ensemble.search.network import GUESSER_FOLDER
from postedit_export import bases, builds
from postedit_export.graphs import marian, t5
from postedit_export.graphs.aligner import export_best_head
from postedit_export.graphs.network import NetworkWriter
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.weights import ADAPTERS, WEIGHT_FILES

_HEAD_FILES = {"context": han.FILE, "align": aligner.FILE}
_MARIAN_FILES = ("config.json", "tokenizer_config.json", "vocab.json", SOURCE_SPM, TARGET_SPM)


@dataclass(frozen=True)
class T5:
    base: bases.Base
    target_lang: str
    adapter: Path | None
    heads: dict[str, Path] = field(default_factory=dict)  # the files of "context" and "align", where it has them

    @property
    def pair(self) -> str:
        return f"en-{self.target_lang}"

    @property
    def revision(self) -> str:
        return self.base.revision_with(self.adapter)

    def export(self, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
        base = self.base.fetch()
        t5.export(base, self.adapter, folder, kind)
        tokenizer = t5_tokenizer(base, extended=bool(self.adapter))
        tokenizer.save(str(folder / TOKENIZER_FILE))
        tasks = {
            formality: tokenizer.encode(prompts.task(self.target_lang, formality), add_special_tokens=False).ids
            for formality in (["", "formal", "informal"] if self.adapter else [""])
        }
        ids = tokenizer.get_vocab()
        _write_card(
            folder,
            Card({"mt": self.revision}, "en", self.target_lang, tasks, ids["</s>"], sorted(ids, key=ids.__getitem__)),
        )


@dataclass(frozen=True)
class Marian:
    base: Path
    revision: str
    source_lang: str
    target_lang: str
    heads: dict[str, Path] = field(default_factory=dict)

    @property
    def pair(self) -> str:
        return f"{self.source_lang}-{self.target_lang}"

    def export(self, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
        ids = json.loads((self.base / "vocab.json").read_text(encoding="utf-8"))
        marian.export(self.base, folder, ids["<unk>"], kind)
        for name in (SOURCE_SPM, TARGET_SPM):
            shutil.copyfile(self.base / name, folder / name)
        # A model with several target languages is told which one by its first token.
        choices = [piece for piece in ids if piece.startswith(">>") and piece.endswith("<<")]
        prompt = [ids[piece] for piece in choices if piece == f">>{self.target_lang}<<"]
        if len(choices) > 1 and not prompt:
            known = ", ".join(choice.strip("<>") for choice in choices)
            raise InvalidInput(f"{self.revision} has several target languages; name one as MODEL:TARGET ({known})")
        pieces = sorted(ids, key=ids.__getitem__)
        _write_card(
            folder, Card({"mt": self.revision}, self.source_lang, self.target_lang, {"": prompt}, ids["</s>"], pieces)
        )


def export(model: T5 | Marian, folder: Path, kind: type[NetworkWriter] = NetworkWriter) -> None:
    """With its heads, for the mt step."""
    model.export(folder, kind)
    if kind is NetworkWriter and isinstance(model, T5) and model.adapter and model.base != qe_translator().base:
        qe_translator().export(folder / GUESSER_FOLDER)
    revisions = {"mt": model.revision, "context": NONE} | {
        job: builds.digest([own])[:8] for job, own in model.heads.items()
    }
    for job, path in model.heads.items():
        shutil.copyfile(path, folder / _HEAD_FILES[job])
    if "align" not in revisions:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            int8 = folder if kind is NetworkWriter else Path(scratch)  # so that an export needs no GPU
            if int8 != folder:
                model.export(int8)
            revisions["align"] = export_best_head(int8, folder)
    _write_card(folder, replace(Vocabulary(folder).card, revisions=revisions))


def resolve(names: list[str], adapters: Path | None = None) -> list[T5 | Marian]:
    """One model a language pair: the last that is named for it."""
    models = {model.pair: model for name in names for model in _models(name, adapters)}
    return list(models.values())


def qe_translator() -> T5:
    """QE's blend was fitted to this one, so a user's own adapter does not replace it."""
    return T5(bases.T5["t5-small"], "de", adapter_file("t5-small", None))


def _models(name: str, adapters: Path | None) -> list[T5] | list[Marian]:
    if base := bases.T5.get(name.removeprefix("google-t5/")):
        heads = {job: adapter_file(job, adapters) for job in _HEAD_FILES if base.name == "t5-base"}
        return [T5(base, "de", adapter_file(base.name, adapters), heads), T5(base, "fr", None)]
    name, _, target_lang = (name, "", "") if Path(name).is_dir() else name.partition(":")
    folder = Path(name) if Path(name).is_dir() else bases.fetch_latest(name, _MARIAN_FILES, WEIGHT_FILES)
    weights = next((file for file in WEIGHT_FILES if (folder / file).exists()), WEIGHT_FILES[0])
    files = [folder / file for file in (*_MARIAN_FILES, weights)]
    if missing := [file.name for file in files if not file.exists()]:
        raise InvalidInput(f"{name} is no Marian model: it lacks {', '.join(missing)}")
    try:
        settings = json.loads((folder / "tokenizer_config.json").read_text(encoding="utf-8"))
        languages = settings["source_lang"], target_lang or settings["target_lang"]
    except (ValueError, KeyError):
        languages = None, None
    if not all(isinstance(language, str) and language.replace("_", "").isalnum() for language in languages):
        raise InvalidInput(f"tokenizer_config.json of {name} must give one source_lang and one target_lang")
    return [Marian(folder, f"{Path(name).resolve().name}@{builds.digest(files)}", *languages)]


def adapter_file(name: str, adapters: Path | None) -> Path:
    """The user's own, where their folder has one of that name, or else the one that we ship."""
    own = adapters / f"{name}.safetensors" if adapters else None
    return own if own and own.exists() else ADAPTERS / f"{name}.safetensors"


def _write_card(folder: Path, card: Card) -> None:
    (folder / CARD_FILE).write_bytes(msgspec.json.encode(card))
