"""Whether the numbers of an English source are in its target, however that language spells them."""

from dataclasses import dataclass
from functools import lru_cache, partial

import regex

_NUMBER = regex.compile(
    r"""(?<!\w)(?P<currency>[€$£¥])(?P<sum>\d++)(?![.,]\d|\w|\ ?(?:[-–]|to\b|[mb]n?\b|(?:[mb]|tr)illion|thousand))
    | (?P<hour>[01]?\d)(?:[:.](?P<minute>[0-5]\d))?(?=\ ?(?P<half>[ap])\.?m\b)
    | (?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?![:\d])
    | (?P<minus>(?<![^\s(])(?<!\d\ )[-−])?
      (?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d++|(?<![^\s(−-])(?=\.\d++(?!\.\d)))(?:\.(?P<fraction>\d++)(?!\.\d))?+(?P<more>(?:\.\d++)*+)""",
    regex.VERBOSE | regex.IGNORECASE | regex.ASCII,
)
_DIGITS = regex.compile(r"\d+(?:[.,:]\d+)*")
# A target may put these in digits.
_IN_WORDS = regex.compile(
    r"""\b(?:zero|(?<!no\ )one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif
    |six|seven|eigh|nine)t(?:y|ies|ieth)|hundred|thousand|[mb]illion|first|second(?!s)|third|fifth|ninth|twelfth
    |half|quarter|dozen|decade|century|fortnight|noon|midnight|twice)(?:t?h)?s?\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
GERMAN_COUNT = "zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|hundert|tausend"  # few other words begin like these
GERMAN_NUMERAL = regex.compile(f"{GERMAN_COUNT}|null|eins|einund|sech|sieb|elf|zwölf|zwanzig")  # how any may begin
_MONTH = regex.compile(
    r"\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|(?:em|o)ber)?)\b"
)
_LATE = r"(?i:abend|nachmittag|nacht|soir|midi|p\.? ?m\b)"
_MISREAD = regex.compile(r"[-−]?(?:\d{0,3}\.\d{3}|\d*,.*)")  # in English spelling, by a German or French reader
_CURRENCIES = {"€": "Euros?|EUR", "$": "(?:US[- ]?)?(?:Dollars?|D)", "£": "Pfund|livres?|GBP", "¥": "Yens?"}
_GROUPING = {"de": ".", "fr": " "}


@dataclass(frozen=True)
class Number:
    text: str  # as the source has it
    spelling: str  # as the target language would
    pattern: regex.Pattern[str]  # every spelling that counts


@lru_cache(1024)  # a search under constraints asks again at each step
def numbers(source: str, language: str) -> list[Number]:
    found = []
    for match in _NUMBER.finditer(source):
        read = _time if match["hour"] else _amount if match["sum"] else partial(_quantity, language=language)
        spelling, pattern = read(match)
        found.append(Number(match[0], spelling, _whole_number(pattern)))
    return sorted(found, key=lambda number: -len(number.text))  # so that 5 cannot claim a part of 5.5


def compare(source: str, target: str, language: str) -> tuple[list[Number], list[str]]:
    """The source's numbers that the target lacks, and the target's that the source does not explain."""
    lost = []
    for number in numbers(source, language):
        target, found = number.pattern.subn("#", target, count=1)
        if not found:
            lost.append(number)
    extra = _DIGITS.findall(target)
    explained = len(_IN_WORDS.findall(source)) + len(_MONTH.findall(source)) if extra else 0
    return lost, extra if len(extra) > explained else []


def respelt(source: str, target: str, language: str) -> str:
    """A number that the model copied gets the language's spelling, and a round amount the source's."""
    for number in numbers(source, language):
        if number.text[0] in _CURRENCIES:
            target = number.pattern.sub(number.text, target)
        elif _MISREAD.fullmatch(number.text):  # others stay as the model wrote them: 3.5 may be a version
            if not number.pattern.search(target):
                target = _whole_number(regex.escape(number.text)).sub(number.spelling, target)
            if "." in number.text:
                target = number.pattern.sub(number.spelling, target)
    return target


@lru_cache(4096)
def _whole_number(pattern: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?<!\d)(?:{pattern})(?!\d)")


def _amount(match: regex.Match[str]) -> tuple[str, str]:
    sign, digits = regex.escape(match["currency"]), rf"{match['sum']}(?![.,]\d)"
    return match[0], rf"{sign} ?{digits}|(?<!\d[.,]){digits}[ -]?(?:{sign}|(?i:{_CURRENCIES[match['currency']]})\b)"


def _time(match: regex.Match[str]) -> tuple[str, str]:
    hour, minute, half = int(match["hour"]), match["minute"], (match["half"] or "").lower()
    on_24 = hour % 12 + 12 * (half == "p") if half else hour
    minutes = rf"(?:[:.h]| h | Uhr ){minute or '00'}"
    spoken = rf"(?:(?<={_LATE}.{{0,60}})|(?=.{{0,60}}{_LATE})){hour}" if half == "p" else hour
    pattern = rf"0?(?:{spoken}|{on_24})(?:{minutes})" + "?" * (minute in (None, "00"))
    return f"{on_24}:{minute}" if minute else str(on_24), pattern


def _quantity(match: regex.Match[str], language: str) -> tuple[str, str]:
    if match["more"]:  # a version, an address or a date
        return match[0], regex.escape(match[0])
    spelling, pattern = _unsigned(match, language)
    return (f"-{spelling}", rf"(?:[-−–] ?|(?i:minus|moins) ){pattern}") if match["minus"] else (spelling, pattern)


def _unsigned(match: regex.Match[str], language: str) -> tuple[str, str]:
    whole, fraction = match["whole"] or "0", match["fraction"]
    digits = whole.replace(",", "")
    groups = [digits[max(0, end - 3) : end] for end in range(len(digits), 0, -3)][::-1]
    # German and French would read 1,000 as one, so there the English spelling counts as lost.
    pattern = (r"[.\s]?" if language in _GROUPING else r"[.,\s]?").join(groups)
    if len(digits) <= 2 and not fraction:
        pattern = f"0?{int(digits)}"  # a day or a month
    spelling = whole.replace(",", _GROUPING.get(language, ","))
    if fraction:
        point = "," if language in _GROUPING else "."
        return spelling + point + fraction, f"(?:{pattern}){'' if match['whole'] else '?'}[.,]{fraction}"
    # 5 is neither in 5.000 nor in 2,5.
    listed = "," in match.string[max(0, match.start() - 1) : match.end() + 1] and "," not in whole
    return spelling, pattern if listed else rf"(?<!\d,)(?:{pattern})(?!,\d|\.\d{{3}}(?!\d))"
