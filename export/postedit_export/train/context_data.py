"""What the context layers learn from: real documents, and many more made by putting sentences together."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

import regex

from postedit_ensemble.context.han import SENTENCES
from postedit_ensemble.text.typography import plain
from postedit_ensemble.text.words import Span
from postedit_export.corpora import parallel
from postedit_export.train import news, references
from postedit_export.train.drafts import Drafter
from postedit_export.train.nouns import FEMININE, NEUTER, Noun, find_nouns
from postedit_export.train.references import IT, Reference, gender_cues

SHUT, UNKNOWN = -1, -2  # labels beside the genders
CORPORA = ("tatoeba", "mt-geneval-sentences", "chat-bcontrast", "europarl7", "newstest2011", "newstest2012")
_SHORT = 130  # characters
_PRONOUNS = {"Er": 0, "Sie": FEMININE, "Es": NEUTER, "Das": SHUT}


@dataclass(frozen=True)
class Line:
    source: str
    target: str
    nouns: list[Noun]

    @property
    def things(self) -> list[Noun]:
        return [noun for noun in self.nouns if not noun.is_person]


@dataclass(frozen=True)
class Example:
    before: list[Line]  # the nearest first
    source: str
    labels: dict[Span, int]  # every other piece's gate is to stay shut


def kinds(line: Line) -> tuple[dict[Span, int], dict[Span, int]]:
    """Of the source's words, those that tell a person's gender, and of the target's, each thing with its gender."""
    cues = {
        match.span(): 3 + gender for gender, cue in enumerate(references.CUES) for match in cue.finditer(line.source)
    }
    return cues, {noun.place: noun.gender for noun in line.things}


class Corpus:
    def __init__(self, data: Path, drafter: Drafter, rng: random.Random) -> None:
        self._rng, self._translations = rng, news.running_text(data)
        drafts = drafter.drafts(list(self._translations))
        parts = [[(source, draft.text) for source, draft in zip(self._translations, drafts, strict=True)]]
        parts += [
            list(dict.fromkeys((plain(s), plain(t)) for s, t in parallel.read(data, "train", n))) for n in CORPORA
        ]
        nouns = iter(find_nouns([pair for part in parts for pair in part]))
        every = [[Line(*pair, next(nouns)) for pair in part] for part in parts]
        self.news, everyday, self.lives, chat, speeches, *_ = every
        self.readings = {line.source: d.readings[0] for line, d in zip(self.news, drafts, strict=True)}
        self.everyday = list({line.source: line for line in everyday if len(line.source) < _SHORT}.values())
        self.names = sorted(set(regex.findall(r"\bMr?s?\.? (\p{Lu}\p{Ll}{3,})", " ".join(self._translations))))
        self.trades = self._trades([line for part in every for line in part])
        short = [*self.everyday, *rng.sample(chat, 3000), *(line for line in self.news if len(line.source) < 90)]
        about_things = [line for line in self.everyday if line.things]
        others = rng.sample([line for line in self.everyday if not line.things], 1200)
        lives = rng.sample([line for line in self.lives if len(line.source) < 200], 500)
        read = [*about_things, *others, *lives]
        found = drafter.readings([(line.source, line.target) for line in read])
        self.readings |= {line.source: reading for line, reading in zip(read, found, strict=True)}
        self._lines = [*read, *(line for line in self.news if len(line.source) < _SHORT)]
        known = Counter(noun.word for part in every for line in part for noun in line.things)
        self._things = {word for word, count in known.items() if count > 2}
        self._fillers = [line for line in others if not regex.search(r"[^.?!] \p{Lu}(?!om|ary|ie\b|hn?e)", line.target)]
        self._by_cues = defaultdict(list)
        self._by_noun, self._by_gender = defaultdict(list), defaultdict(list)
        for line in self._lines:
            self._by_cues[tuple(gender_cues(line.source))].append(line)
            for noun in line.things:
                if rng.random() < references.salience(line.source, noun):
                    self._by_noun[noun.word].append((line, noun))
                    self._by_gender[noun.gender].append((line, noun))
        self._by_cues[0,] += [line for line in lives if gender_cues(line.source) == [0]] * 2
        self._by_cues[1,] += [line for line in lives if gender_cues(line.source) == [1]] * 2
        with_it = [line for line in [*short, *speeches] if IT.search(line.source) and len(line.source) < _SHORT]
        settled = [line for line in with_it if UNKNOWN not in _own_labels(line).values()]
        self.plain = settled * 2 + lives
        self.its, self.people = self._its(short) + _real_its(with_it), self._people()

    def epoch(self) -> list[Example]:
        """Other pairings each time."""
        rng = self._rng
        examples = [self._about_a_thing(reference) for reference in self.its * 2]
        examples += [self._about_a_person(reference) for reference in self.people]
        examples += [self._unrelated(line) for line in self.plain]
        return examples + [example for example in self._real() if example.labels or rng.random() < 0.1]

    def _trades(self, lines: list[Line]) -> dict[str, str]:
        """English words for a person, each with its masculine German."""
        counts = Counter(noun.word for line in lines for noun in line.nouns)
        people = Counter((n.word, n.german) for line in lines for n in line.nouns if n.has_two_forms and not n.gender)
        usual = [
            (word, german)
            for (word, german), count in people.most_common()
            if count > max(counts[word] / 4, 0 if word.endswith(("er", "or", "ist", "ian")) else 2)
        ]
        return {word: german for word, german in reversed(usual) if not word.endswith(("man", "king", "ess"))}

    def _its(self, lines: list[Line]) -> list[Reference]:
        found = []
        for line in lines:
            for place, noun in enumerate(line.things[:2]):
                found.append(references.with_it(line.source, noun, self._things) if not place else None)
                found.append(references.with_its(line.source, noun) if self._rng.random() < 0.3 else None)
        return [_as_typed(reference, self._rng) for reference in dict.fromkeys(found) if reference]

    def _people(self) -> list[Reference]:
        rng, trades = self._rng, Path(__file__).with_name("trades.txt").read_text(encoding="ascii").split()
        lines = [line for line in [*self.lives, *self.news, *self.everyday] if len(line.source) < 220]
        women = [line for line in lines if gender_cues(line.source) == [FEMININE]]
        found = [references.of_a_woman(line.source, line.nouns, rng.choice(self.names)) for line in women * 2]
        for line in rng.sample([line for line in [*lines, *self.lives] if len(gender_cues(line.source)) == 1], 4500):
            found.append(
                references.by_trade(
                    shorten(line.source, 90, placeholder="."), rng.choice(trades), rng.choice(self.names), rng
                )
            )
        return [reference for reference in found if reference]

    def _about_a_thing(self, reference: Reference) -> Example:
        """The sentence before has the very noun that "it" has replaced, or any thing that stands out."""
        rng, same = self._rng, self._by_noun[reference.noun]
        if rng.random() < 0.15:  # or none at all
            return Example(
                rng.sample(self._fillers, rng.choice([1, 1, 2, 3])),
                reference.text,
                dict.fromkeys(reference.spans, SHUT),
            )
        line, noun = rng.choice(same if len(same) > 1 and rng.random() < 0.5 else self._by_gender[rng.randrange(3)])
        between = rng.sample(self._fillers, rng.choices(range(SENTENCES), [12, 2, 1])[0])
        return Example(self._filled([*between, line]), reference.text, dict.fromkeys(reference.spans, noun.gender))

    def _about_a_person(self, reference: Reference) -> Example:
        rng, label = self._rng, self._rng.choices([0, FEMININE, SHUT], [2, 2, 1])[0]
        if label == SHUT:
            before = rng.sample(self._by_cues[()], rng.randint(1, SENTENCES))
        else:
            between = rng.sample(self._by_cues[()], rng.choices(range(SENTENCES), [12, 2, 1])[0])
            before = self._filled([*between, rng.choice(self._by_cues[label,])])
        return Example(before, reference.text, dict.fromkeys(reference.spans, label))

    def _unrelated(self, line: Line) -> Example:
        return Example(self._filled([self._rng.choice(self._lines)]), line.source, _own_labels(line))

    def _real(self) -> Iterator[Example]:
        """A gate is to open where people's translations show a gender that the sentence alone does not."""
        for at, line in enumerate(self.news[1:], 1):
            before, target = self.news[max(0, at - SENTENCES) : at][::-1], self._translations[line.source][0]
            labels = _own_labels(line)
            if regex.match(r"It\b", line.source) and labels[0, 2] == UNKNOWN:
                labels[0, 2] = _PRONOUNS.get(target.split()[0], UNKNOWN)
            cues = next((own for other in before if (own := gender_cues(other.source))), [])
            for noun in line.nouns:
                if noun.has_two_forms and noun.gender != FEMININE and cues:
                    is_missed = f"{noun.german.removesuffix('e')}in " in target and FEMININE in cues
                    labels[noun.span] = FEMININE if is_missed else SHUT
            yield Example(before, line.source, labels)

    def _filled(self, nearest: list[Line]) -> list[Line]:
        """What lies further back counts for less."""
        return (
            nearest + self._rng.sample(self._lines, self._rng.choice([0, 0, 1, SENTENCES]))[: SENTENCES - len(nearest)]
        )


def _own_labels(line: Line) -> dict[Span, int]:
    """ "It" needs no context if it is empty, follows a thing in its own sentence, or has no pronoun in the German."""
    if not regex.search(r"(?i)\b(?:e[rs]|sie|ih[mnr]\w*|sein\w*)\b", line.target):
        return {match.span(): SHUT for match in IT.finditer(line.source)}
    first = min((noun.span[0] for noun in line.things), default=len(line.source))
    spans = [match.span() for match in IT.finditer(line.source)]
    return {s: SHUT if s[0] > first or references.is_empty(line.source, s) else UNKNOWN for s in spans}


def _real_its(lines: list[Line]) -> list[Reference]:
    """Those for which the translator chose "er" or "sie"."""
    return [
        Reference(line.source, (*labels,))
        for line in lines
        if list((labels := _own_labels(line)).values()) == [UNKNOWN]
        and regex.search(r"\b(?:[Ee]r|ihn|sie)\b", line.target)
        and not regex.search(r"(?i)\b(?:s?he|him|her|they|them|you)\b", line.source)
    ]


def _as_typed(reference: Reference, rng: random.Random) -> Reference:
    text = regex.sub(r"(?<=\b[Ii]t) is\b", "'s", reference.text) if rng.random() < 0.4 else reference.text
    lower = rng.random() < 0.25 and not regex.match(r"I\b|Tom|Mary", text)
    return Reference(text[0].lower() + text[1:] if lower else text, reference.spans, reference.noun)
