"""What a step holds for each language pair."""

import threading
from collections.abc import Callable
from pathlib import Path

from postedit.errors import InvalidInput
from postedit.wire import Options
from postedit_ensemble.mt.vocabulary import model_folders


class PerPair[Model]:
    """The default pair's, or else the first, is opened at once. Each other takes memory only when it is asked for."""

    def __init__(self, repository: Path, load: Callable[[Path], Model]) -> None:
        self._folders, self._load, self._lock = model_folders(repository), load, threading.Lock()
        first = Options().pair if Options().pair in self._folders else min(self._folders)
        self.opened = {first: load(self._folders[first])}

    def __getitem__(self, pair: str) -> Model:
        if pair not in self._folders:
            raise InvalidInput(f"no model translates {pair}; this server has {', '.join(self._folders)}")
        if pair not in self.opened:
            with self._lock:
                self.opened = self.opened | {pair: self.opened.get(pair) or self._load(self._folders[pair])}
        return self.opened[pair]
