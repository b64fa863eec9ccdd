"""Translation: BLEU, and counts of what must never happen."""

from collections import Counter

import regex
from sacrebleu.metrics.bleu import BLEU

from postedit import Client, ProblemKind
from postedit_ensemble.mt.formality import forms_of_address
from postedit_ensemble.text import numbers
from postedit_ensemble.text.protect import protected_spans

TEST_SETS = ("newstest2014", "flores200-devtest", "salesforce")
_ADDRESSING = 200  # sentences


def bleu(targets: list[str], references: list[str]) -> str:
    metric = BLEU()
    return f"{metric.corpus_score(targets, [references]).score:.2f}  {metric.get_signature()}"


def evaluate(client: Client, pairs: list[tuple[str, str]], beam: int) -> dict[str, str]:
    """The checks run on the finished text, so they see what the server's own may have missed."""
    results = client.translate([source for source, _ in pairs], beam=beam, estimate=False)
    segments = [segment for result in results for segment in result.segments]
    problems = Counter(problem.kind for segment in segments for problem in segment.problems)
    spans = [(s.source[start:end], s) for s in segments for start, end in protected_spans(s.source)]
    kept = sum(segment.target.count(span) == segment.source.count(span) for span, segment in spans)
    with_numbers = [segment for segment in segments if regex.search(r"\d", segment.source)]
    lost = [s for s in with_numbers if numbers.compare(s.source, s.target, "de")[0]]
    unreported = [s for s in lost if all(problem.kind is not ProblemKind.LOST_NUMBER for problem in s.problems)]
    broken = sum("<unk>" in segment.target or not segment.target.strip() for segment in segments)
    return {
        "BLEU": bleu([result.text for result in results], [reference for _, reference in pairs]),
        "with <unk>, empty or looping": f"{broken + problems[ProblemKind.EMPTY] + problems[ProblemKind.LOOP]}",
        "protected spans kept once": share(kept, len(spans)),
        "sentences with all their numbers": share(len(with_numbers) - len(lost), len(with_numbers)),
        "lost numbers not reported": f"{len(unreported)}",
        "problems reported": ", ".join(f"{count} {kind}" for kind, count in problems.most_common()) or "none",
    }


def formality(client: Client, pairs: list[tuple[str, str]], beam: int) -> dict[str, str]:
    """On sentences whose source says "you" and whose reference addresses the reader.

    A translation is right if it has the requested form and not the other; one with neither counts as wrong.
    """
    sources = [s for s, reference in pairs if regex.search(r"(?i)\byour?\b", s) and forms_of_address(s, reference)]
    sources = sources[:: max(1, len(sources) // _ADDRESSING)][:_ADDRESSING]
    figures = {}
    for form in ("formal", "informal"):
        results = client.translate(sources, formality=form, beam=beam, estimate=False)
        found = [set().union(*(forms_of_address(s.source, s.target) for s in result.segments)) for result in results]
        figures[form] = share(found.count({form}), len(sources))
        figures[f"{form}, but with the other form"] = share(sum(bool(forms - {form}) for forms in found), len(sources))
    return figures


def share(count: int, total: int) -> str:
    return f"{count / max(1, total):.2%} ({count} of {total})"
