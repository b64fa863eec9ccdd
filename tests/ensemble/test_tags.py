import re
from collections import Counter
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from postedit.results import Link
from postedit_ensemble.markup import Decoded, parse, plain_texts, project
from postedit_ensemble.text.protect import protected_spans
from postedit_ensemble.text.words import word_spans


def links(source, target, spelt):
    """From `red=roten button=Knopf:0.4`. Signs and words that both sides have are linked too."""
    own, other = ({text[a:b]: (a, b) for a, b in word_spans(text)} for text in (source, target))
    found = [Link(own[word], other[word], 0.9) for word in own.keys() & other.keys()]
    for left, right, weight in re.findall(r"(\S+)=([^\s:]+):?(\S*)", spelt):
        if left in own and right in other:
            found.append(Link(own[left], other[right], float(weight or 0.9)))
    return found


def translate(text, targets, spelt="", format="xml"):
    marked = parse(text, format, "en")
    pairs = zip(marked.sentences, targets, strict=True)
    return marked.write(targets, [links(sentence.plain.text, target, spelt) for sentence, target in pairs])[0]


@pytest.mark.parametrize(
    ("text", "plain", "sources"),
    [
        ("<p>Turn the\n\tvalve off.</p>", ["Turn the valve off."], ["Turn the\n\tvalve off."]),
        ("<b>Stop. </b><i>Go</i> on.", ["Stop.", "Go on."], ["<b>Stop. </b>", "<i>Go</i> on."]),
        ("<b>Stop. Go</b> on.", ["Stop.", "Go on."], ["Stop.", "Go</b> on."]),
        ("Use <img src=a> or <code>b. C</code>.", ["Use {1} or {2}."], None),
        ("Keep {1} and <kbd>K</kbd>.", ["Keep {1} and {2}."], None),
        ("Fish<!-- c --> &amp; chips<img src=a>.", ["Fish & chips."], None),
        ("It is 10<sup>24</sup> kg.", ["It is 10{1} kg."], None),
        ("It ends.<sup>1</sup> More", ["It ends.", "More"], ["It ends.", "More"]),
        ("Ida Roe<br>Main Street", ["Ida Roe", "Main Street"], ["Ida Roe", "Main Street"]),
        ("Turn the<br>valve off.", ["Turn the valve off."], None),
        ("<p><code>a</code> <code>b</code></p>", [], []),
    ],
)
def test_sentences_are_plain_and_their_sources_hold_whole_pairs(text, plain, sources):
    sentences = parse(text, "html", "en").sentences
    assert [sentence.plain.text for sentence in sentences] == plain
    assert [text[s.start : s.end] for s in sentences] == ([text] if sources is None else sources)
    for sentence in sentences:
        assert sentence.kept.keys() <= {sentence.plain.text[a:b] for a, b in protected_spans(sentence.plain.text)}


@pytest.mark.parametrize(
    ("source", "spelt", "expected"),
    [
        ("Press the <b>red</b> button.", "red=roten", "Drücken Sie den <b>roten</b> Knopf."),
        ("<b>Red</b> suits you.", "Red=Rot suits=steht you=Dir", "Dir steht <b>Rot</b>."),
        ("<b>It rains.</b>", "It=Heute", "<b>Heute regnet es sehr!</b>"),
        ("<b>It rains</b>.", "rains=regnet", "<b>Heute regnet es sehr</b>."),
        ("He <a>turned off</a> lights.", "turned=machte off=aus:0.6 lights=Licht", "Er <a>machte</a> Licht aus."),
        ("See <a>our <b>new</b> page</a>.", "our=unsere new=neue page=Seite", "Lies <a>unsere <b>neue</b> Seite</a>."),
        ("A <b>data</b> <i>protection</i> law", "data=Datenschutz protection=Datenschutz",
         "Ein <b>Daten</b><i>schutz</i> Gesetz"),
        ("An <b>Acme</b> account", "Acme=Acme-Konto account=Acme-Konto", "Ein <b>Acme</b>-Konto"),
        ("Low CO<sub>2</sub> output", "CO2=CO2-Ausstoß", "Wenig CO<sub>2</sub>-Ausstoß"),
        ("Then <u>S</u>ave it", "Save=sichern", "Dann <u>s</u>ichern"),
        ("The 1<sup>st</sup> day", "1st=erste", "Der erste<sup></sup> Tag"),
        ("<g1>Press the </g1><g2>red</g2><g3> one. </g3>", "red=roten",
         "<g1>Drücken Sie den </g1><g2>roten</g2><g3> Knopf. </g3>"),
        ("Say <b>hello</b>, Ida.", "hello=hallo hello=,:0.95", "Sag <b>hallo</b>, Ida."),
        ("Open <b>it</b> now.", "it=https", "Öffne <b>https://example.org/a</b> jetzt."),
        ("I saw the law<x1/> today.", "law=Gesetz", "Ich habe das Gesetz<x1/> heute gesehen."),
        ("I have seen the law<x1/>.", "law=Gesetz", "Ich habe das Gesetz gesehen<x1/>."),
        ("I saw <x1/>Ida there.", "", "Dort sah ich <x1/>Ida."),
        ("The law<g1>12</g1> holds.", "law=Gesetz", "Es gilt das Gesetz<g1>12</g1>."),
        ("Turn the<br1/>valve off.", "Turn=Dreh the=das valve=Ventil off=zu", "Dreh das<br1/>Ventil zu."),
        ('I <bx id="1"/>saw<ex id="1"/> it.', "saw=sah", 'Das <bx id="1"/>sah<ex id="1"/> ich.'),
    ],
)  # fmt: skip
def test_tags_follow_their_words(source, spelt, expected):
    target = re.sub("<[^>]*>", "", expected.replace("<g1>12</g1>", "").replace("<br1/>", " "))
    assert translate(source, [target.strip()], spelt) == expected


def test_a_pair_across_sentences_stays_one_span():
    spelt = "Ida=Ida saw=sah We=Wir left=gingen then=dann"
    target = translate("Ida <b>saw it. We left</b> then.", ["Ida sah es.", "Wir gingen dann."], spelt)
    assert target == "Ida <b>sah es. Wir gingen</b> dann."


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("Vor {2} kommt {1}.", "Vor <x2/> kommt <x1/>."),
        ("Vor {2} kommt {1} {1}.", "Vor <x2/> kommt <x1/> ."),
        ("Vor {2} kommt es.", "Vor <x1/> <x2/> kommt es."),
    ],
)
def test_what_stands_as_a_word_goes_where_the_model_put_it_and_only_once(target, expected):
    assert translate("Put <x1/> before <x2/>.", [target], "Put=Vor") == expected


def test_attributes_are_translated_inside_a_tag_that_moves():
    text = "See <a title='A page' href=x>it</a> <img alt=Door> now."
    marked = parse(text, "html", "en")
    targets = ["Nun {1} sieh es.", "Ida's <Seite>", "Rote Tür"]
    result, written = marked.write(targets, [links("See it {1} now.", targets[0], "it=es"), [], []])
    assert result == "Nun <img alt=Rote&#32;Tür> sieh <a title='Ida&#39;s &lt;Seite&gt;' href=x>es</a>."
    assert [result[w.start : w.end] for w in written] == [result, "Ida&#39;s &lt;Seite&gt;", "Rote&#32;Tür"]


def test_translated_text_never_becomes_markup():
    assert translate("<p>5&nbsp;km</p>", ["<i>5\xa0km & so"], format="html") == "<p>&lt;i&gt;5&nbsp;km &amp; so</p>"
    assert etree.fromstring(translate("<r><![CDATA[Go]]></r>", ["a]]><b>"])).text == "a]]><b>"


def test_offsets_lead_from_plain_to_marked_text_and_back():
    text = "<p>Hi. 📦 <b>R&amp;D</b> pays.</p>"
    marked = parse(text, "html", "en")
    sentence = marked.sentences[1]
    result, (_, written) = marked.write(["Hallo.", "📦 Für F&E."], [[], [Link((2, 5), (6, 9), 1)]])
    assert text[sentence.start :][slice(*sentence.plain.to_marked(2, 5))] == "R&amp;D"
    assert result[written.start :][slice(*written.plain.to_marked(6, 9))] == "F&amp;E"
    assert written.plain.to_plain(*written.plain.to_marked(6, 9)) == (6, 9)


WORDS = st.sampled_from(["red ", "door", " ", "Stop. ", "It ", ", ", "CO2", "a-b ", "&amp;", "www.a.org ", "1. ", "é"])
POINTS = st.sampled_from(["<x#/>", " <x#/> ", "<br#/>", "<code id='#'>c</code>", "<!--#-->"])
TREES = st.recursive(WORDS | WORDS | POINTS, lambda inner: st.lists(inner, min_size=1, max_size=5), max_leaves=14)
TARGET_WORDS = ["rote", "Tür", "Datenschutz", "CO2-Wert", ",", ".", "<", "www.a.org", "door"]
TAG = re.compile("<[^>]*>")


def fragment(trees):
    numbers = count(1)

    def spelt(tree):
        number = next(numbers)
        if isinstance(tree, str):
            return tree.replace("#", str(number))
        return f"<g{number}>{''.join(map(spelt, tree))}</g{number}>"

    return "".join(map(spelt, trees))


def translate_at_random(marked, random):
    targets, found = [], []
    for sentence in marked.sentences:
        words = [*random.choices(TARGET_WORDS, k=random.randint(1, 8)), *sentence.kept]
        targets.append(" ".join(random.sample(words, len(words))))
        own, other = word_spans(sentence.plain.text), word_spans(targets[-1])
        found.append([Link(random.choice(own), random.choice(other), random.random()) for _ in words[1:]])
    return targets, *marked.write(targets, found)


def parents(xml):
    root = etree.fromstring(f"<r>{xml}</r>")
    return Counter((str(node.tag), node.get("id"), node.getparent().tag) for node in root.iterdescendants())


@given(st.lists(TREES, max_size=6).map(fragment), st.randoms(use_true_random=False))
@settings(max_examples=100)
def test_under_any_links_each_tag_is_there_once_in_its_parent_and_the_words_are_the_targets(xml, random):
    marked = parse(xml, "xml", "en")
    targets, result, written = translate_at_random(marked, random)
    assert Counter(TAG.findall(result)) == Counter(TAG.findall(xml))
    assert parents(result) == parents(xml)
    for target, place in zip(targets, written, strict=True):
        assert place.plain.text == target
        for start, end in word_spans(target):
            if target[start:end].isalpha():
                spelt = result[place.start : place.end][slice(*place.plain.to_marked(start, end))]
                assert TAG.sub("", re.sub("<code.*?</code>", "", spelt)).replace(" ", "") == target[start:end]
    assert marked.write([sentence.plain.text for sentence in marked.sentences], [[]] * len(targets))[0] == xml


SOUP = [
    "<b>",
    "</b>",
    "<i>",
    "</i>",
    "<p>",
    "<br>",
    "<code>",
    "</code>",
    "<a title='A door'>",
    "</a>",
    "red ",
    "Go. ",
    " ",
]


@given(st.lists(st.sampled_from(SOUP), max_size=20).map("".join), st.randoms(use_true_random=False))
@settings(max_examples=100)
def test_html_that_is_badly_nested_keeps_every_tag(html, random):
    result = translate_at_random(parse(html, "html", "en"), random)[1]
    assert Counter(re.findall(r"</?\w+", result)) == Counter(re.findall(r"</?\w+", html))


def test_both_sides_of_a_pair_give_the_same_markup_the_same_stand_in():
    sides = [("Put</b> <x1/> before <x2/> &amp; go", "en"), ("Vor <x2/> kommt <i><x1/>.", "de")]
    assert [view.text for view in plain_texts(sides, "xml")] == ["Put {1} before {2} & go", "Vor {2} kommt {1}."]


def test_a_segment_with_unbalanced_tags_is_projected():
    source, target = "We left</g1> the <g2>house</g2>.", "Wir verließen das Haus."
    found = links("We left the house.", target, "We=Wir left=verließen the=das house=Haus")
    assert project(source, target, found, "xml", "en") == "Wir verließen</g1> das <g2>Haus</g2>."


def test_an_edit_leaves_the_rest_as_it_was_spelt_and_escapes_new_words():
    segment = "Caf&eacute;</i> <b>und</b>\n <code>a &lt; b</code> f&#252;r &lt;b&gt; dich"
    decoded = Decoded(segment, "html", "de")
    assert decoded.text == "Café</i> <x1/>und</b> <x2/> für <b> dich"
    assert decoded.to_plain(0, 11) == (0, 4)
    assert decoded.encode(decoded.text)[0] == segment
    result, view = decoded.encode(decoded.text.replace("und", "& </i>").replace("dich", "euch"))
    assert result == segment.replace("und", "&amp; &lt;/i&gt;").replace("dich", "euch")
    assert result[slice(*view.to_marked(len(view.text) - 4, len(view.text)))] == "euch"


def test_a_tag_that_an_edit_moves_stays_a_tag():
    decoded = Decoded('a <g id="1">b</g> c d e', "xml", "de")
    assert decoded.encode('a c d e <g id="1">b</g>')[0] == 'a c d e <g id="1">b</g>'
