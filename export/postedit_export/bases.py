"""The published models that ours start from, each at a pinned revision."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from postedit.errors import Unavailable


@dataclass(frozen=True)
class Base:
    repository: str
    revision: str

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    def fetch(self) -> Path:
        """The folder of its files, downloaded unless the hub's cache has them."""
        paths = [self.file(name) for name in ("config.json", "tokenizer.json", "model.safetensors")]
        return paths[0].parent

    def file(self, name: str) -> Path:
        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except Exception as error:  # the hub passes on those of its HTTP client, with no common base
            raise Unavailable(f"cannot download {name} of {self.repository}: {error}") from error


XLMR = Base("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")
T5 = {
    base.name: base
    for base in (
        Base("google-t5/t5-base", "a9723ea7f1b39c1eae772870f3b547bf6ef7e6c1"),
        Base("google-t5/t5-small", "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"),
    )
}
