"""The step that fills the blanks of a suggestion."""

from concurrent.futures import Future
from pathlib import Path

from postedit.wire import DEFAULT_K
from postedit_ensemble.models import open_infiller
from postedit_ensemble.runtime import cores, working
from postedit_ensemble.steps.pool import Pool
from postedit_ensemble.steps.suggest import Query
from postedit_ensemble.steps.work import Tensors
from postedit_ensemble.suggest.blanks import Blank
from postedit_ensemble.suggest.search import search

MODEL_FOLDER, REVISION_FILE = "infill/1/en-de", "infill/1/revision.txt"


class Infill:
    def __init__(self, repository: Path) -> None:
        self._model = open_infiller(repository / MODEL_FOLDER)
        self._revision = (repository / REVISION_FILE).read_text(encoding="utf-8")
        self._pool = Pool(cores())
        with working():  # so that Numba compiles, and the products open, before the server is ready
            search(self._model, Blank((0, 0), [], [], [], []), 1)

    def __call__(self, inputs: Tensors, _: dict[str, object]) -> Future[Tensors]:
        query = Query.unpack(inputs)
        return self._pool.map(self._fill, [query], query.deadline)[0]

    def close(self) -> None:
        self._pool.close()

    def _fill(self, query: Query) -> Tensors:
        with working():
            query.fillings = [search(self._model, blank, max(query.options.k, DEFAULT_K)) for blank in query.blanks]
        query.models = {"suggest": self._revision}
        return query.pack()
