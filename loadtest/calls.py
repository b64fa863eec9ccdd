"""The calls that make up a load. Each checks its answer, and gives the number of source words that it has worked on."""

import random
from collections.abc import Awaitable, Callable

from postedit import AsyncClient, Substitute

type Call = Callable[[AsyncClient, random.Random], Awaitable[int]]

# About as long as a sentence of news. The number ties an answer to its request.
_SOURCES = (
    "The crew replaced {} valves before the night shift began, so the plant could open again on time.",
    "Please send the signed form to our office within {} days, and keep a copy for your own records.",
    "Although it rained all week, about {} people came to the opening of the new library in the old town.",
    "The council has promised to plant {} trees along the river, but nobody knows yet who will pay for them.",
    "If the battery is not charged for {} hours, the device switches itself off and all settings are lost.",
)
_SOURCE = "Anna sold {} chairs at the market last week, although the weather was very bad."
_DRAFT = "Peter hat letzte Woche {} Stühle auf dem Markt verkauft, obwohl das Wetter sehr schlecht war."
_BATCH = 20  # sentences in a pipeline's call


class WrongAnswer(Exception):
    pass


async def translate(client: AsyncClient, chance: random.Random, count: int = 1) -> int:
    numbers = [str(chance.randint(13, 999)) for _ in range(count)]
    sources = [chance.choice(_SOURCES).format(number) for number in numbers]
    for number, source, result in zip(numbers, sources, await client.translate(sources), strict=True):
        (segment,) = result.segments
        is_german = len(set(segment.target.split()) & set(source.split())) < 5
        _check(segment.source == source and number in segment.target and is_german and segment.quality is not None)
    return _words(*sources)


async def bulk(client: AsyncClient, chance: random.Random) -> int:
    return await translate(client, chance, _BATCH)


async def estimate(client: AsyncClient, chance: random.Random) -> int:
    source, draft = _pair(chance)
    segment = await client.estimate(source, draft)
    _check(segment.target == draft and max(segment.words, key=lambda word: word.error).text == "Peter")
    return _words(source)


async def suggest(client: AsyncClient, chance: random.Random) -> int:
    source, draft = _pair(chance)
    _check(_mended(draft) in [found.applied(draft) for found in await client.suggest(source, draft, 0, len("Peter"))])
    return _words(source)


async def refine(client: AsyncClient, chance: random.Random) -> int:
    source, draft = _pair(chance)
    _check((await client.refine(source, draft, [Substitute(0, len("Peter"))])).target == _mended(draft))
    return _words(source)


async def post_edit(client: AsyncClient, chance: random.Random) -> int:
    targets = [f"Wir haben {chance.randint(13, 99)} Stühle verkauft.", "Sie stehen jetzt in die Küche."]
    edited = [segment.target for segment in await client.post_edit(targets)]
    _check(edited == [targets[0], "Sie stehen jetzt in der Küche."])
    return _words(*targets)


async def align(client: AsyncClient, chance: random.Random) -> int:
    source, draft = _pair(chance)
    number, target = source.split()[2], _mended(draft)
    links = await client.align(source, target)
    _check((number, number) in [(source[slice(*link.source)], target[slice(*link.target)]) for link in links])
    return _words(source)


# How often each is made, by a translator and by a whole company.
TRANSLATOR: dict[Call, int] = {translate: 3, estimate: 3, suggest: 3, refine: 2, align: 3}
COMPANY: dict[Call, int] = {call: 4 * weight for call, weight in TRANSLATOR.items()} | {post_edit: 3, bulk: 1}


def _pair(chance: random.Random) -> tuple[str, str]:
    number = chance.randint(13, 99)
    return _SOURCE.format(number), _DRAFT.format(number)


def _mended(draft: str) -> str:
    return draft.replace("Peter", "Anna")


def _words(*texts: str) -> int:
    return sum(len(text.split()) for text in texts)


def _check(is_right: bool) -> None:
    if not is_right:
        raise WrongAnswer
