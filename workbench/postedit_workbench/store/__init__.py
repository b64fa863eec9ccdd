"""The translator's documents, memories and glossaries, in one SQLite file."""

from postedit_workbench.store.database import NotFound
from postedit_workbench.store.store import Conflict, Edit, Outcome, Store, default_folder

__all__ = ["Conflict", "Edit", "NotFound", "Outcome", "Store", "default_folder"]
