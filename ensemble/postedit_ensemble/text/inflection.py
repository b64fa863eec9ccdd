"""Patterns for the forms of a target term. They allow more than the language does, since a model chooses among them."""

from collections.abc import Callable
from functools import lru_cache

import regex

# Each strong or irregular German verb's stem, and its other stems. One with a prefix goes the same way.
_STRONG = """back:bäck,buk befehl:befiehl,befahl,befohl beginn:begann,begonn beiß:biss berg:birg,barg,borg bieg:bog
    biet:bot bind:band,bund bitt:bat,bet blas:bläs,blies bleib:blieb brat:brät,briet brech:brich,brach,broch
    brenn:brann bring:brach denk:dach dring:drang,drung dürf:darf,durf empfehl:empfiehl,empfahl,empfohl ess:iss,aß,gess
    fahr:fähr,fuhr fall:fäll,fiel fang:fäng,fing find:fand,fund flieg:flog flieh:floh fließ:floss frier:fror geb:gib,gab
    geh:ging,gang gelt:gilt,galt,golt genieß:genoss gess:giss,gaß gieß:goss gleich:glich gleit:glitt grab:gräb,grub
    greif:griff hab:ha,hat halt:hält,hielt häng:hing,hang heb:hob heiß:hieß helf:hilf,half,holf kenn:kann komm:kam
    könn:kann,konn lad:läd,lud lass:läss,ließ lauf:läuf,lief leid:litt leih:lieh les:lies,las lieg:lag,leg
    lier:lor ling:lang,lung lösch:lisch,losch lüg:log meid:mied mess:miss,maß mög:mag,moch müss:muss
    nehm:nimm,nahm,nomm nenn:nann rat:rät,riet reib:rieb reiß:riss reit:ritt renn:rann riech:roch ruf:rief schaff:schuf
    scheh:schieh,schah scheid:schied schein:schien schieb:schob schieß:schoss schlaf:schläf,schlief
    schlag:schläg,schlug schließ:schloss schmelz:schmilz,schmolz schneid:schnitt schreib:schrieb schreit:schritt
    schweig:schwieg schwimm:schwamm,schwomm schwind:schwand,schwund schwör:schwor seh:sieh,sah send:sand sing:sang,sung
    sink:sank,sunk sitz:saß,sess sprech:sprich,sprach,sproch spring:sprang,sprung stech:stich,stach,stoch steh:stand
    stehl:stiehl,stahl,stohl steig:stieg sterb:stirb,starb,storb stoß:stöß,stieß streich:strich streit:stritt
    trag:träg,trug treff:triff,traf,troff treib:trieb tret:tritt,trat trink:trank,trunk trüg:trog tu:tat,ta
    wachs:wächs,wuchs wasch:wäsch,wusch weich:wich weis:wies wend:wand werb:wirb,warb,worb werd:wird,wurd,word
    werf:wirf,warf,worf wieg:wog wind:wand,wund winn:wann,wonn wiss:weiß,wuss woll:will zieh:zog zwing:zwang,zwung"""
_STEMS = {stem: others.split(",") for stem, others in (entry.split(":") for entry in _STRONG.split())}
_PARTICLE = regex.compile(
    r"(?:h(?:er|in)(?:a[nb]|au[fs]|ein|unter|vor|zu)?|ab|an|auf|aus|bei|bereit|dar|durch|ein|fern|fest|fort|frei|hoch"
    r"|los|mit|nach|nieder|sicher|statt|teil|über|um|unter|voraus|vorbei|vor|wahr|weg|weiter|wieder|zurück|zusammen|zu)"
    r"(?=\pL{2}\pL*[aeiouäöü]\pL*n$|\pL{3,}en$)"
)
_ADJECTIVE = "(?:e[mnrs]?)?"
_VERB = f"(?:e?s?t|e?n|e|e?te(?:n|s?t)?|(?:e?t|e?nd?){_ADJECTIVE})?"
_NOUN = "(?:e?[ns]|e|ern?|se[ns]?|e?ns|nen|ien|in(?:nen)?)?"
_FOREIGN_PLURALS = {"um": "en|a", "us": "en|i", "a": "en|ta", "o": "en|i", "on": "en|a", "is": "en", "ex": "i[zc]es"}
_OTHER_ENDS = _FOREIGN_PLURALS | {
    "mann": "leute|frau|frauen",
    "ter": "te[mn]?",
    "nder": "nde[mn]?",
    "e": "in|innen",
    "y": "ies",
}
_UMLAUT = regex.compile(r"(?r)(?:aa|oo|[ao]|(?<![ae])u)(?=u?[^aeiouäöü]*(?:e[lnr]?)?$)")
_MUTATED = {"a": "ä", "o": "ö", "u": "ü"}
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")
_BEGINS, _ENDS = r"(?<![\pL\pN])", r"(?![\pL\pN])"
# German writes a compound as one word, which has a capital. A mere suffix makes another word: Tat, tatsächlich.
_SUFFIX = rf"(?:\p{{Ll}}{{0,4}}lich{_ADJECTIVE}|e?[nrs]?(?:weise|ung|heit|keit|s?chaft)(?:en)?)\b"
_IN_COMPOUND, _GOES_ON = r"(?<=\b\p{Lu}\pL{2,30})", rf"(?<=\b\p{{Lu}}\pL{{2,60}})(?=\p{{Ll}}{{3}})(?!{_SUFFIX})"


@lru_cache(8192)
def pattern(term: str, language: str, kept: bool = False) -> regex.Pattern[str]:
    """A term that is left untranslated may only gain an s."""
    words, flags = regex.split(r"(\s+|-)", term), regex.DOTALL
    if _DENSE.search(term):
        return regex.compile(regex.escape(term))
    if kept or language != "de":
        return regex.compile(_BEGINS + _joined(words, _unchanged if kept else _any_language) + _ENDS, flags)
    if len(words) > 1 and words[-2] == " " and _is_verb(words[-1]):  # in Kraft treten, tritt … in Kraft
        rest = regex.sub(r"\bsich\b ?", "", "".join(words[:-1])).strip()
        beside = rf"(?:(?<={(own := pattern(rest, language).pattern)}.{{0,200}})|(?=.{{0,200}}{own}))" if rest else ""
        return regex.compile(pattern(words[-1], language).pattern + beside, flags)
    begins = _BEGINS + r"(?=\p{Lu})" * term.istitle()
    begins = f"(?:{begins}|{_IN_COMPOUND})" if len(term) > 2 and term.istitle() else begins
    return regex.compile(f"{begins}{_joined(words, _german)}(?:{_ENDS}|{_GOES_ON})", flags)


def _joined(words: list[str], forms: Callable[[str], str]) -> str:
    """A word with capitals inside, such as iPhone, must have just those."""

    def any_form(word: str) -> str:
        if word.isalpha() and word[1:].islower():
            return f"(?i:{forms(word)})".replace("ß", "(?:ß|(?-i:SS))")
        return f"(?:{_spelt(word)}(?:s|e?n)?|{_spelt(word.upper())})" if word else ""

    return "".join(
        any_form(word) if at % 2 == 0 else "-" if word == "-" else r"[\s-]+" for at, word in enumerate(words)
    )


def _spelt(word: str) -> str:
    return regex.sub("['’]", "['’]", regex.escape(word))


def _unchanged(word: str) -> str:
    return f"{word}s?"


def _any_language(word: str) -> str:
    """By French, with room for others: a short word stays, and a longer one may have another ending."""
    if verb := regex.fullmatch(r"(\pL{3,})(?:[ei]r|re)", word):
        return rf"{verb[1]}\pL{{0,7}}"
    stem = regex.sub(r"(?<=\pL{3})(?:ai?l|eau|[aeiouyfx])$", "", word)
    return rf"{stem}\pL{{0,{len(word) - len(stem) + 3}}}" if len(word) > 3 else f"{word}(?:e|e?s|x)?"


def _german(word: str) -> str:
    return _noun(word.lower()) if word.istitle() else "|".join([_adjective(word), *_verb(word)])


def _noun(word: str) -> str:
    forms = [f"(?:{word}|{_mutated(word)}){_NOUN}"]
    forms += [f"{word.removesuffix(end)}(?:{others})" for end, others in _OTHER_ENDS.items() if word.endswith(end)]
    return "|".join(forms + [rf"{word[:-1]}(?=\pL{{3}})"] * bool(regex.search(r"\pL{3}[^aeiou]e$", word)))


def _adjective(word: str) -> str:
    """Before a noun, it may be given with an ending."""
    bare = regex.sub(r"(?<=\pL{3})e[mnrs]?$", "", word)
    stems = {word, bare, _mutated(bare), regex.sub(r"e(?=[lr]$)", "", word), regex.sub("^hoch$", "h[oö]h", word)}
    return f"(?:{'|'.join(sorted(stems, key=lambda stem: (-len(stem), stem)))})(?:er|e?st)?{_ADJECTIVE}"


def _verb(word: str) -> list[str]:
    if not _is_verb(word):
        return []
    forms = [f"(?:ge)?{_verb_stems(word)}{_VERB}"]
    if particle := _PARTICLE.match(word):
        rest = _verb_stems(word[particle.end() :]) + _VERB
        forms += [
            f"{particle[0]}(?:ge|zu){rest}",
            rf"{rest}(?= (?:[^.!?]{{0,200}} )?{particle[0]}\b(?! [\pL\pN]+ \p{{Ll}}))",
        ]
    return forms


def _is_verb(word: str) -> bool:
    return word.isalpha() and word.islower() and word.endswith(("en", "eln", "ern", "tun"))


def _verb_stems(verb: str) -> str:
    stem = regex.sub("e?n$", "", verb)
    stems = [stem.removesuffix(own) + other for own in _STEMS if stem.endswith(own) for other in _STEMS[own]]
    return f"(?:{'|'.join(dict.fromkeys([stem, *stems, regex.sub('el$', 'l', stem)]))})"


def _mutated(word: str) -> str:
    return _UMLAUT.sub(lambda vowel: _MUTATED[vowel[0][0]], word, count=1)
