"""The dual encoder on the search engine: it finds fillings for a window's holes, and then chooses among them."""

from concurrent.futures import Future
from pathlib import Path

from postedit_ensemble import futures
from postedit_ensemble.models import open_network
from postedit_ensemble.refine.choosing import NO_DRAFT, Choosing
from postedit_ensemble.refine.filling import Filling, Fillings
from postedit_ensemble.refine.plan import Filled, Plan
from postedit_ensemble.refine.rules import Rules
from postedit_ensemble.refine.template import Spelling, Template
from postedit_ensemble.refine.windows import Window
from postedit_ensemble.search.batch import Job
from postedit_ensemble.search.beam import Tokens
from postedit_ensemble.search.engine import Engine
from postedit_ensemble.search.network import Marks


class Refiner:
    def __init__(self, folder: Path, spelling: Spelling, threads: int) -> None:
        self.engine, self._spelling = Engine(open_network(folder), threads), spelling

    def fill(self, plan: Plan, deadline: float) -> Future[list[Filled]]:
        return futures.gather([self._fill(plan, window, deadline) for window in plan.windows])

    def _fill(self, plan: Plan, window: Window, deadline: float) -> Future[Filled]:
        template = Template(window.words, self._spelling)
        rules = Rules(window, plan.rejected, f"{plan.source} {plan.target}", self._spelling, plan.lacking)

        def choose(found: list[Fillings]) -> list[Tokens | None] | Future[list[Tokens | None]]:
            if not (choosing := Choosing(template, found)).live:
                return choosing.result()
            self.engine.submit([second := Job(window.source, choosing, deadline, NO_DRAFT)], urgent=True)
            return second.result

        def spelt(chosen: list[Tokens | None]) -> Filled:
            texts = (None if tokens is None else self._spelling.decode(tokens) for tokens in chosen)
            return list(zip(template.holes, texts, strict=True))

        first = Job(
            window.source, Filling(template, rules, self._spelling), deadline, Marks(template.tokens, template.marks)
        )
        self.engine.submit([first])
        return futures.then(futures.then(first.result, choose), spelt)
