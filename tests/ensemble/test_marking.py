"""Refinement's text work, with the model's part given by hand."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from postedit import Delete, Insert, InvalidInput, Move, ProblemKind, Substitute, actions
from postedit_ensemble.refine.plan import Plan
from postedit_ensemble.refine.rules import Rules
from postedit_ensemble.refine.template import END, Mark, Spelling, Template
from postedit_ensemble.text.protect import protected_spans
from postedit_export.bases import T5
from postedit_export.t5_tokens import t5_tokenizer
from postedit_workbench.evaluation.refine import unmarked_changes

USUALLY_LOWER = {"Der", "Die", "Das", "Heute", "Er", "Wir"}.__contains__


@pytest.fixture(scope="module")
def spelling():
    return Spelling(t5_tokenizer(T5["t5-small"].fetch()))


def parse(marked):
    """⟦wrong⟧, ⟦wrong→typed⟧, ⟪gone⟫, ‸, ‸(typed), and ⟨moved⟩ to ↓."""
    target, found, opened, typed, move = "", [], [], None, {}
    for sign in marked:
        if sign in "⟦⟪⟨":
            opened.append(len(target))
        elif sign == "→":
            typed = ""
        elif sign == "⟧":
            start = opened.pop()
            found.append(Substitute(start, len(target), typed) if start < len(target) else Insert(start, typed))
            typed = None
        elif typed is not None:
            typed += sign
        elif sign == "⟫":
            found.append(Delete(opened.pop(), len(target)))
        elif sign == "‸":
            found.append(Insert(len(target)))
        elif sign in "⟩↓":
            move |= {"to": len(target)} if sign == "↓" else {"start": opened.pop(), "end": len(target)}
        else:
            target += sign
    return target, found + ([Move(**move)] if move else [])


def planned(spelling, target, marks, source="", adjust=False, rejected=()):
    marks = actions.decode(actions.encode(marks), target)
    return Plan.of(source, target, marks, list(rejected), adjust, spelling, USUALLY_LOWER)


def finished(spelling, plan, fillings):
    fillings = iter(fillings)
    holes = [[(hole, next(fillings)) for hole in Template(window.words, spelling).holes] for window in plan.windows]
    return plan.finish(holes, USUALLY_LOWER)


@pytest.mark.parametrize(
    ("marked", "fillings", "expected"),
    [
        ("  Der  Hund\u00a0bellt .\n", [], "  Der  Hund\u00a0bellt .\n"),
        ("Der  ⟦Hund⟧\u00a0bellt .", [" Fuchs"], "Der  Fuchs\u00a0bellt ."),
        ("Der H⟦un⟧d bellt.", [" Fuchs"], "Der Fuchs bellt."),
        ("Der Haus\u00ad⟦hund⟧ bellt.", [" Fuchs"], "Der Fuchs bellt."),
        ("Der Hund ⟪laut⟫, bellt.", [], "Der Hund, bellt."),
        ("Er sagt‸ es geht.", [","], "Er sagt, es geht."),
        ("Er sagt ⟦nein⟧.", [' " ja"'], 'Er sagt "ja".'),
        ("Er sagt „so“ und ⟦nein⟧.", [' " ja"'], "Er sagt „so“ und „ja“."),
        ("Er kam (‸spät).", [" sehr"], "Er kam (sehr spät)."),
        ("Tee⟪/⟫Kaffee", [], "Tee Kaffee"),
        ("Tee/⟦Kaffee⟧", [" Milch"], "Tee/Milch"),
        ("⟪Der⟫ alte Hund bellt.", [], "Alte Hund bellt."),
        ("‸Der Hund bellt.", [" auch"], "Auch der Hund bellt."),
        ("‸Hunde bellen.", [" auch"], "Auch Hunde bellen."),
        ("⟪der⟫ alte Hund bellt", [], "alte Hund bellt"),
        ("↓Wir gehen ⟨heute⟩. Er bleibt.", [], "Heute wir gehen. Er bleibt."),
        ("Wir gehen⟦.⟧ Er bleibt.", [" und"], "Wir gehen und er bleibt."),
        ("Wir gehen⟦,⟧ er bleibt.", ["."], "Wir gehen. Er bleibt."),
        ("Er wiegt ⟦→ca.⟧zehn Kilo.", [], "Er wiegt ca. zehn Kilo."),
        ("⟦Der→der] x⟧ Hund ⟦bellt⟧.", [" ruht"], "der] x Hund ruht."),
        ("Er ⟨hat ‸⟦ihn⟧ gesehen⟩ gestern↓.", [" sie nie"], "Er gestern hat sie nie gesehen."),
        ("Er ⟦→sehr⟧⟦→gern⟧‸isst.", [" Obst"], "Er sehr gern Obst isst."),
        ("- eins ⟦zwei⟧\n- ⟦drei⟧ vier", [" a", " b"], "- eins a\n- b vier"),
        ("eins ⟦zwei\r\n  drei⟧ vier", [" a", " b"], "eins a\r\n  b vier"),
        ("eins\n⟪zwei⟫ drei", [], "eins\ndrei"),
        ("Den ⟦<b>roten</b> Knopf⟧ drücken", [" grünen", " Hebel"], "Den <b>grünen</b> Hebel drücken"),
        ("Siehe ⟪bitte https://a.org/b 📦 nach⟫.", [], "Siehe https://a.org/b 📦."),
        ("Den ⟦<b>roten</b>→<b>grünen</b>⟧ Knopf", [], "Den <b>grünen</b> Knopf"),
        ("BITTE DIE ⟦TÜR⟧ SCHLIESSEN", [" Klappe"], "BITTE DIE KLAPPE SCHLIESSEN"),
        ("‸", [" hallo"], "Hallo"),
        ("FOTO {id} IM FORMAT ⟦KLEIN⟧", [" 10x15"], "FOTO {id} IM FORMAT 10X15"),
        ("Seite 3⟦-→–⟧5, Hun⟦d→de⟧, ⟦Nord→Ost⟧-⟦Süd→West⟧-Achse", [], "Seite 3–5, Hunde, Ost-West-Achse"),
        ('Er sagt ⟦"→»⟧ja⟦"→«⟧ zu 5\u00a0⟦Prozent→%⟧', [], "Er sagt »ja« zu 5\u00a0%"),
        ("Ein⟦→-⟧ und ⟦→<b>⟧Ausgang⟦→</b>⟧ sind⟦→(nie)⟧ zu", [], "Ein- und <b>Ausgang</b> sind (nie) zu"),
        ("Tee,⟦→ ⟧Milch ⟦und→,⟧ Saft⟦→\n⟧ Obst", [], "Tee, Milch, Saft\nObst"),
        ("„Komm⟦→!⟧“, rief er am ⟦dritten→3.⟧ oder ⟦so→...⟧ und ging.", [], "„Komm!“, rief er am 3. oder... und ging."),
        ("Siehe ⟦https://a.org→https://b.org⟧ ⟪👍⟫", [], "Siehe https://b.org"),
        ("Tee/⟪Milch⟫ und ⟪5⟫% und ⟪sehr⟫<b>gut</b>", [], "Tee/ und % und <b>gut</b>"),
        ("<h1>Titel</h1><p>⟪Der⟫ alte Hund.</p>", [], "<h1>Titel</h1><p>Alte Hund.</p>"),
        ("Misch-⟦/⟧Füllanlagen", [" und"], "Misch- und Füllanlagen"),
        ("eins ‸\nzwei", [" a"], "eins a \nzwei"),
    ],
)
def test_marks_give_text_that_is_spaced_and_cased_to_fit(spelling, marked, fillings, expected):
    assert finished(spelling, planned(spelling, *parse(marked)), fillings)[0] == expected


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([Insert(99)], r"actions\[0\] = Insert\(99\) is outside the target, which has 19 characters"),
        ([Insert(0), Delete(-1, 3)], r"actions\[1\] = Delete\(-1, 3\) is outside"),
        ([Substitute(9, 5)], "is reversed"),
        ([Delete(4, 5)], "covers no word"),
        (
            [Substitute(0, 9), Delete(8, 14)],
            r"Delete\(8, 14\) shares characters with actions\[0\] = Substitute\(0, 9\)$",
        ),
        ([Move(0, 9, to=5)], "into themselves"),
        ([Move(0, 9, to=19), Move(5, 14, to=0)], r"Move\(5, 14, 0\) crosses actions\[0\]"),
        ([Move(0, 9, to=15), Move(10, 19, to=5)], "each goes into the other"),
        ([Insert("3")], r"Expected `int`, got `str` - at `actions\[0\].at`"),
        ([(0, 4)], r"actions\[0\] is no Substitute"),
        ([Insert(0)] * 2001, "the limit is 2,000"),
    ],
)
def test_actions_that_cannot_be_applied_are_named(spelling, marks, message):
    with pytest.raises(InvalidInput, match=message):
        planned(spelling, "eins zwei drei vier", marks)


def test_a_placeholder_comes_from_the_source_and_one_that_it_lacks_can_be_deleted(spelling):
    plan = planned(spelling, *parse("Hallo ‸⟪{nom}⟫!"), source="Hello {name}!")
    assert finished(spelling, plan, [" X1"])[0] == "Hallo {name}!"
    assert (
        finished(spelling, planned(spelling, *parse("Hallo ⟪{name}⟫!"), source="Hello {name}!"), [])[0]
        == "Hallo {name}!"
    )


def test_what_cannot_be_filled_stays_and_is_reported_like_a_lost_number(spelling):
    plan = planned(spelling, *parse("Er hat ⟪37⟫ Stühle ⟦gekauft⟧."), source="He sold 37 chairs.")
    target, _, problems = finished(spelling, plan, [None])
    assert target == "Er hat Stühle gekauft."
    assert [(p.kind, p.text) for p in problems] == [
        (ProblemKind.NOT_FILLED, "gekauft"),
        (ProblemKind.LOST_NUMBER, "37"),
    ]


def test_adjusted_words_keep_their_spacing_and_only_those_that_changed_show(spelling):
    target, marks = parse("Die  alte ⟦Brücke⟧ steht.")
    new, changes, _ = finished(spelling, planned(spelling, target, marks, adjust=True), [" Der alte Steg steht"])
    assert new == "Der  alte Steg steht."
    assert [(target[c.old_start : c.old_end], new[c.start : c.end]) for c in changes] == [
        ("Die", "Der"),
        ("Brücke", "Steg"),
    ]


@pytest.mark.parametrize(
    ("marked", "adjust", "allowed", "barred"),
    [
        ("Die ⟦Brücke⟧ hält.", False, [" Brücken", " 12"], ["", " Brücke", " neue Brücke", " Steg", " 13", " X1", "n"]),
        ("⟦Die alte⟧ Brücke", False, [" Der alte"], [" Die alte", " die alte"]),
        ("Die ⟦Brücke⟧ hält.", True, [" Der Weg hält"], [" Ein Weg hält", " Der hält", " Der Weg"]),
    ],
)
def test_the_rules_of_a_hole(spelling, marked, adjust, allowed, barred):
    (window,) = planned(spelling, *parse(marked), adjust=adjust).windows
    rule = Rules(window, ["Steg"], "12", spelling).of(Template(window.words, spelling).holes[0], [])
    assert [text for text in allowed + barred if rule.progress((*spelling.word(text), END)) is not None] == allowed


def test_a_long_pair_is_read_in_windows_that_hold_the_marked_sentence_and_its_source(spelling):
    source, target = (" ".join(line.format(n) for n in range(300)) for line in ("Door {} is red.", "Tür {} ist rot."))
    at = target.index("Tür 250")
    (window,) = planned(spelling, target, [Substitute(at, at + 3)], source).windows
    assert "Door 250 is red." in spelling.decode(window.source)
    assert len(window.source) + len(window.words) < 200
    assert [word.text for word in window.words if word.mark is not Mark.KEEP] == [" Tür"]


@pytest.mark.parametrize(("source", "expected"), [("Your box", "Auch Ihre Kiste"), ("Her box", "Auch ihre Kiste")])
def test_the_source_says_whether_a_pronoun_keeps_its_capital(spelling, source, expected):
    assert finished(spelling, planned(spelling, *parse("⟦→Auch⟧Ihre Kiste"), source), [])[0] == expected


def test_adjust_leaves_names_and_other_sentences_alone(spelling):
    plan = planned(spelling, *parse("Erdoğan, Müller ⟦bellt⟧. Die Katze"), "Erdoğan, Müller barks", adjust=True)
    assert [unit.text for unit in plan.units if unit.mark is not Mark.KEEP] == ["bellt"]


def test_no_window_is_longer_than_the_engine_takes(spelling):
    plan = planned(spelling, "¤" * 146, [Insert(146), Insert(9, "qx" * 500 + " zq" * 900), Insert(9)], "📦," * 1300)
    assert max(len(Template(window.words, spelling).tokens) for window in plan.windows) < 400


PARTS = [
    "Der",
    "Hund",
    "bellt",
    "3",
    " ",
    " ",
    " ",
    ", ",
    ". ",
    '"',
    "(",
    ")",
    "\n",
    " <b>",
    "</b> ",
    " {x} ",
    "📦",
    "出",
]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join), st.data())
def test_unmarked_words_never_change_and_the_changes_tell_all(spelling, target, data):
    offset = st.integers(0, len(target))
    span = st.tuples(offset, st.integers(1, 8)).map(lambda own: (own[0], min(len(target), sum(own))))
    kinds = st.sampled_from([Substitute, Delete, lambda a, b: Substitute(a, b, "so"), lambda a, _: Insert(a)])
    action = st.builds(lambda kind, own: kind(*own), kinds, span) | st.builds(
        lambda own, to: Move(*own, to), span, offset
    )
    marks = data.draw(st.lists(action, max_size=3))
    try:
        plan = planned(spelling, target, marks, source=target)
    except InvalidInput:
        assume(False)
    new, changes, _ = finished(spelling, plan, [" neu"] * 50)
    assert unmarked_changes(target, marks, new) == 0
    assert all(
        new.count(target[slice(*span)]) >= target.count(target[slice(*span)]) for span in protected_spans(target)
    )
    assert new.count("\n") == target.count("\n")
    for change in reversed(changes):
        target = target[: change.old_start] + new[change.start : change.end] + target[change.old_end :]
    assert target == new
