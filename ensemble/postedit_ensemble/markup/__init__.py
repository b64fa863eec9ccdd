"""Tags are taken out before a model reads a text, and put back where the alignment says."""

from postedit_ensemble.markup.editing import Decoded
from postedit_ensemble.markup.marked import Marked, Sentence, Written, is_marked, parse
from postedit_ensemble.markup.segments import plain_texts, project
from postedit_ensemble.markup.views import View

__all__ = ["Decoded", "Marked", "Sentence", "View", "Written", "is_marked", "parse", "plain_texts", "project"]
