"""The translator's documents, in one SQLite file."""

from postedit_workbench.store.store import Conflict, Edit, NotFound, Outcome, Store, default_folder

__all__ = ["Conflict", "Edit", "NotFound", "Outcome", "Store", "default_folder"]
