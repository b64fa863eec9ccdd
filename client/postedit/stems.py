"""The dictionary forms that a source word may have. Few need be words: they are only looked up in a glossary."""

import re
from functools import lru_cache

_NOUNS = """child:children man:men woman:women person:people foot:feet tooth:teeth mouse:mice goose:geese ox:oxen
    criterion:criteria phenomenon:phenomena index:indices matrix:matrices vertex:vertices appendix:appendices
    quiz:quizzes bacterium:bacteria curriculum:curricula formula:formulae"""
_VERBS = """arise:arose,arisen bear:bore,borne beat:beaten become:became begin:began,begun bend:bent bind:bound
    bite:bitten blow:blew,blown break:broke,broken breed:bred bring:brought build:built burn:burnt buy:bought
    catch:caught choose:chose,chosen come:came deal:dealt dig:dug do:did,done draw:drew,drawn drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled
    fly:flew,flown forbid:forbade,forbidden forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone grow:grew,grown hang:hung have:has,had hear:heard hide:hid,hidden
    hold:held keep:kept know:knew,known lay:laid lead:led learn:learnt lend:lent lose:lost make:made mean:meant meet:met
    override:overrode,overridden overwrite:overwrote,overwritten pay:paid rebuild:rebuilt rewrite:rewrote,rewritten
    ride:rode,ridden ring:rang,rung rise:rose,risen run:ran say:said see:saw,seen seek:sought sell:sold send:sent
    shake:shook,shaken shoot:shot show:shown shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat sleep:slept
    slide:slid speak:spoke,spoken spend:spent spin:spun stand:stood steal:stole,stolen stick:stuck strike:struck
    swear:swore,sworn swim:swam,swum take:took,taken teach:taught tear:tore,torn tell:told think:thought
    throw:threw,thrown understand:understood undo:undid,undone wake:woke,woken wear:wore,worn win:won
    withdraw:withdrew,withdrawn write:wrote,written"""
_IRREGULAR = {
    form: (entry.partition(":")[0], is_verb)
    for table, is_verb in ((_NOUNS, False), (_VERBS, True))
    for entry in table.split()
    for form in entry.partition(":")[2].split(",")
}
_UNINFLECTED = re.compile(r"news|goods|customs|its|his|this|was|has|yes|thus|as|is|us|(?:th|even|dur|morn)ing|[sf]eed")
# An ending, what takes its place, and whether only a verb has it.
_ENGLISH = [
    (r"(?<!s)s", "", False),
    (r"(?:(?<=[sxzo])|(?<=[cs]h))es", "", False),
    (r"ies", "y", False),
    (r"ves", "f", False),
    (r"ives", "ife", False),
    (r"(?<=..s)es", "is", False),
    (r"(?<=..)men", "man", False),
    (r"ied", "y", True),
    (r"ying", "ie", True),
    (r"(?:ed|ing)", "e", True),
    (r"(?<!^[^aeiou][aeiou][^aeiouwxy])(?:ed|ing)", "", True),  # but "hoped" is not of "hop"
    (r"(?<=([^aeiou]))\1(?:ed|ing)", "", True),
]
_OTHER = [(ending, "", False) for ending in ("s", "x", "e", "n", "es", "en", "er", "em", "ern")]
_RULES = {
    is_english: [(re.compile(f"{ending}$"), stem, is_verb) for ending, stem, is_verb in rules]
    for is_english, rules in ((True, _ENGLISH), (False, _OTHER))
}
_UMLAUTS = str.maketrans("äöü", "aou")
_INFINITIVE = {"de": re.compile(r"(?:^| )[a-zäöü]\w+n$"), "fr": re.compile(r"(?:[ei]r|re)\b")}


@lru_cache(50_000)
def stems(word: str, language: str) -> list[tuple[str, bool]]:
    """The word itself first. Each comes with whether the word must then be a verb."""
    found, is_english = [(word, False)], language == "en"
    if is_english and word in _IRREGULAR:
        return [*found, _IRREGULAR[word]]
    if not (is_english and _UNINFLECTED.fullmatch(word)):
        found += [
            (ending.sub(new, word), is_verb) for ending, new, is_verb in _RULES[is_english] if ending.search(word)
        ]
    if language == "de":
        found += [(stem.translate(_UMLAUTS), False) for stem, _ in found[1:]]
    return found[:1] + [stem for stem in dict.fromkeys(found[1:]) if len(stem[0]) > 1]


def may_be_verb(target: str, language: str) -> bool:
    """If house is Haus, "housing" is no form of it."""
    return language not in _INFINITIVE or bool(_INFINITIVE[language].search(target))
