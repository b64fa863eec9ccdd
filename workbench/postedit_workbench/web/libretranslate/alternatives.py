"""Other translations of a text. Each changes its most doubtful sentence."""

import asyncio

from postedit import AsyncClient, Translation, batching, wire
from postedit.async_client import CallOptions

_BEAM, _WORDS = 4, 3
_SCORED = 4000  # bytes of pairs in one request, for the lane `short`


async def alternatives(
    client: AsyncClient, result: Translation, count: int, glossary: wire.Glossary | None, options: CallOptions
) -> list[str]:
    """From a wider search, and from suggestions for the most doubtful words. The translation model ranks them."""
    segments = [s for s in result.segments if max(len(s.source), len(s.target)) <= wire.MAX_SIDE // 2]
    if not segments:
        return []
    segment = min(segments, key=lambda segment: segment.quality or 0)
    words = [word for word in segment.words if any(map(str.isalpha, word.text))]
    doubtful = sorted(words, key=lambda word: -word.error)[:_WORDS]
    wider, offers = await asyncio.gather(
        client.translate(segment.source, beam=_BEAM, estimate=False, align=False, glossary=glossary, **options),
        asyncio.gather(
            *(
                client.suggest(segment.source, segment.target, w.start, w.end, glossary=glossary, **options)
                for w in doubtful
            )
        ),
    )
    reworded = {offer.applied(segment.target) for some in offers for offer in some if offer.text.strip()}
    targets = sorted({wider.text, *reworded} - {segment.target})
    scores = dict[str, float]()
    for run in batching.runs([len((segment.source + target).encode()) for target in targets], _SCORED):
        own = [targets[index] for index in run]
        scores |= zip(own, await client.score([segment.source] * len(own), own, **options), strict=True)
    before, after = result.text[: segment.target_start], result.text[segment.target_start + len(segment.target) :]
    return [before + target + after for target in sorted(targets, key=lambda target: -scores[target])[:count]]
