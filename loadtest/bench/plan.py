"""Every row, in the order in which they run."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from loadtest.bench import jobs, page, peers, probes
from loadtest.bench.probes import Probe
from loadtest.bench.races import Race
from loadtest.bench.results import Goal
from postedit import InvalidInput

type Trial = Race | Probe

_CLIENTS = "http", "async", "relay"
_SDK = "grpc", *_CLIENTS
_BEAM = jobs.translating("bare translation, beam 4", jobs.BARE | {"beam": 4})
_SMALL = replace(jobs.TRANSLATE, what="bare translation, t5-small")
_SINGLE = replace(jobs.TRANSLATE, what="bare translation, one at a time")
_SUGGESTION = replace(jobs.SUGGEST, what="suggestions, one at a time")
_REFINEMENT = jobs.refining("refinements without QE, one at a time", estimate=False)
_ONE_SENTENCE = peers.ctranslate2("t5-base", batch=0)

# The counts are what fits in half an hour on two cores with AVX2.
USUAL: list[Trial] = [
    Probe(["start"], probes.start),
    Race("translate", jobs.TRANSLATE, 1000, _SDK, peers.ctranslate2("t5-base"), Goal(2, 2.8)),
    Race("translate", jobs.TEXTS, 240, ("libretranslate",)),
    Race("beam4", _BEAM, 210, peer=peers.ctranslate2("t5-base", beam=4), goal=Goal(1.6, 2.5)),
    Race("small", _SMALL, 1000, peer=peers.ctranslate2("t5-small"), goal=Goal(1.6, 2.5), mt_model="t5-small"),
    Race("single", _SINGLE, 30, peer=_ONE_SENTENCE, goal=Goal(2.5, 4), singly=True),
    Race("defaults", jobs.DEFAULTS, 210, ("grpc", "cli", "workbench")),
    Probe(list(probes.STEPS), probes.steps),
    Race("estimate", jobs.ESTIMATE, 300, _CLIENTS, peers.ESTIMATOR, Goal(3, 5)),
    Race("estimate", jobs.ESTIMATE, 1000, ("grpc", "cli")),
    Race("estimate", jobs.REVIEW, 150, ("workbench",)),
    Race("suggest", _SUGGESTION, 3, peer=peers.SUGGESTER, singly=True),
    Race("suggest", jobs.SUGGEST, 100, (*_SDK, "workbench")),
    Race("refine", _REFINEMENT, 15, peer=_ONE_SENTENCE, singly=True),
    Race("refine", jobs.REFINE, 100, (*_SDK, "workbench")),
    Race("post_edit", jobs.POST_EDIT, 100, _SDK),
    Race("align", jobs.ALIGN, 100, _SDK),
    Probe(["busy"], probes.busy),
    Probe(["batch"], probes.batch),
    Probe(["cores"], probes.cores),
    Probe(["memory"], probes.memory),
]
WHEN_NAMED: list[Trial] = [
    Probe(list(probes.BEAMS), probes.beams),
    Probe(["documents"], probes.docx),
    Probe(list(page.MEASURES), probes.browser),
]
NAMES = [name for trial in (*USUAL, *WHEN_NAMED) for name in trial.names]


def chosen(patterns: Sequence[str]) -> list[tuple[Trial, list[str]]]:
    """The trials to run, each with the names of its wanted rows."""
    wanted = set() if patterns else {name for trial in USUAL for name in trial.names}
    for pattern in patterns:
        if not (found := {name for name in NAMES if fnmatchcase(name, pattern) or name.startswith(f"{pattern}/")}):
            raise InvalidInput(f"no row is called {pattern}; the rows are {', '.join(NAMES)}")
        wanted |= found
    trials = ((trial, [name for name in trial.names if name in wanted]) for trial in (*USUAL, *WHEN_NAMED))
    return [(trial, names) for trial, names in trials if names]
