"""The published models that ours start from, each at a pinned revision."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError

from postedit.errors import InvalidInput, Unavailable
from postedit_export import builds


@dataclass(frozen=True)
class Base:
    repository: str
    revision: str

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    def revision_with(self, adapter: Path | None) -> str:
        return f"{self.name}@{self.revision[:8]}" + (f"+{builds.digest([adapter])[:8]}" if adapter else "")

    def fetch(self) -> Path:
        """The folder of its files, downloaded unless the hub's cache has them."""
        paths = [self.file(name) for name in ("config.json", "tokenizer.json", "model.safetensors")]
        return paths[0].parent

    def file(self, name: str) -> Path:
        try:
            cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
            if cached is not None and not isinstance(cached, str):  # the cache knows that there is none
                raise InvalidInput(f"{self.repository} has no {name}")
            return Path(cached or hf_hub_download(self.repository, name, revision=self.revision))
        except InvalidInput:
            raise
        except RemoteEntryNotFoundError:
            raise InvalidInput(f"{self.repository} has no {name}") from None
        except HFValidationError:
            raise InvalidInput(f"{self.repository} is neither a folder nor the name of a model") from None
        except Exception as error:  # the hub passes on those of its HTTP client, with no common base
            reason = " ".join(str(error.__cause__ or error).split())
            raise Unavailable(f"cannot download {name} of {self.repository}: {reason}") from error


def fetch_latest(repository: str, files: tuple[str, ...], weights: tuple[str, str]) -> Path:
    """A model that the user names stays at the revision of its first download."""
    folder = Base(repository, "main").file(files[0]).parent
    base = Base(repository, folder.name)
    for name in files:
        base.file(name)
    if not any((folder / name).exists() for name in weights):
        try:
            base.file(weights[0])
        except InvalidInput:
            base.file(weights[1])
    return folder


XLMR = Base("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")
XLMR_PIECES = "sentencepiece.bpe.model"
T5 = {
    base.name: base
    for base in (
        Base("google-t5/t5-base", "a9723ea7f1b39c1eae772870f3b547bf6ef7e6c1"),
        Base("google-t5/t5-small", "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"),
    )
}
