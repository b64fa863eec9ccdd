import random

import numpy as np
import pytest
import torch

import tiny
from postedit import InvalidInput
from postedit_ensemble.mt import prompts
from postedit_ensemble.qe.pairs import PairTokenizer
from postedit_export.bases import T5, XLMR, XLMR_PIECES
from postedit_export.learn import exam, exercises, lessons, mt, qe
from postedit_export.learn.lessons import Edit
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.train import qe_data, reference
from postedit_export.translators import adapter_file
from postedit_export.weights import Weights

ALPHABET = {chr(code) for code in range(32, 256)}


def edits(count):
    """Each target has what the checks look for, which is all that it needs here."""
    return [Edit(source, source[::-1].replace("73", "37")) for source in tiny.sentences(count)]


def test_a_later_edit_replaces_an_earlier_one_and_a_huge_memory_keeps_its_newest(monkeypatch):
    monkeypatch.setattr(lessons, "MOST", 250)
    many = edits(300)
    again = Edit(many[100].source, "Noch einmal.")
    assert lessons.latest([*many, again]) == [*many[50:100], *many[101:], again]


def test_too_little_data_is_refused_with_the_count():
    with pytest.raises(InvalidInput, match=r"150 different segments.* it takes 200"):
        lessons.latest(edits(150) * 2)
    with pytest.raises(InvalidInput, match="1 different sentences"):
        lessons.split([Edit(f"Open valve {n}.", f"Ventil {n} öffnen.") for n in range(300)], ALPHABET)


def test_nothing_held_out_is_learned_even_as_the_memory_grows():
    shouted = [Edit(edit.source.upper(), edit.target.upper()) for edit in edits(100)]
    taught, held = lessons.split(edits(400) + shouted, ALPHABET)
    assert (len(taught), len(held)) == (350, 50)
    later = {lesson.source for lesson in lessons.split(edits(640), ALPHABET)[1]}
    assert len(later & {lesson.source for lesson in held}) > 40


def test_a_lesson_is_a_sentence_with_markers_and_a_faithless_target_is_none():
    own = [
        Edit("Save {name} now. Then leave.", "Sichern Sie {name} jetzt. Gehen Sie dann."),
        Edit("Delete {file} today.", "Löschen Sie heute."),
        Edit("It costs 12 euros.", "Es kostet 21 Euro."),
    ]
    found = {lesson.source: lesson for side in lessons.split(edits(200) + own, ALPHABET) for lesson in side}
    assert found["Save X1 now."].target == "Sichern Sie X1 jetzt."
    assert found["Save X1 now."].edit == Edit("Save {name} now.", "Sichern Sie {name} jetzt.")
    assert len(found) == 202


def test_what_is_rehearsed_is_not_in_the_exam_and_each_skill_has_exercises():
    tested, rng = [source for source, _ in exercises.general()], random.Random(0)
    assert not set(tested) & set(exercises.rehearsal())
    for sources in (tested, exercises.rehearsal()):
        assert len(exercises.with_formality(sources, "informal")) >= 20
        assert len(exercises.with_markers(sources, rng)) >= 50
    (exercise,) = exercises.with_terms(["Open the valve."], rng)
    assert exercise.source == f"Open the {prompts.term('valve', exercise.term)}."


@pytest.mark.parametrize(
    ("test", "shipped", "after", "passed"),
    [
        (exam.HELD_OUT, 45, 44.9, True),
        (exam.HELD_OUT, 45, 45, False),
        (exam.PEARSON, 0.4, 0.35, False),
        (exam.CONTEXT, 80, 75, True),
        (exam.CONTEXT, 80, 74, False),
        (exam.ALARMS, 10, 19, False),
    ],
)
def test_a_model_must_beat_the_shipped_one_on_the_users_text_and_stay_near_it_elsewhere(test, shipped, after, passed):
    (result,) = exam.results({test: shipped}, {test: after})
    assert result.passed is passed


def test_the_exported_translator_has_learned_a_term_and_keeps_its_encoder(tmp_path, monkeypatch):
    monkeypatch.setattr(mt, "MOST_EPOCHS", 12)
    base, shipped, output = T5["t5-small"].fetch(), adapter_file("t5-small", None), tmp_path / "learned"
    tokenizer, encoder = t5_tokenizer(base), reference.translator(base, shipped).encoder.requires_grad_(False)

    def ids(source):
        return tokenizer.encode(prompts.task("de") + source).ids

    def example(source, target, is_rehearsed=False):
        states = encoder(torch.tensor([ids(source)])).last_hidden_state[0].numpy()
        return mt.Example(states, tokenizer.encode(target).ids, is_rehearsed)

    taught = [
        example("The tenant is new.", "Der Mandant ist neu."),
        example("Create a tenant.", "Legen Sie einen Mandanten an."),
        example("Which tenant?", "Welcher Mandant?"),
        example("The house is old.", "Das Haus ist alt.", is_rehearsed=True),
    ]
    mt.train(T5["t5-small"], taught, output)
    found = reference.search_int8(base, output, [ids("The tenant is old."), ids("The house is old.")], 1)
    assert [tokenizer.decode(own) for own in found] == ["Der Mandant ist alt.", "Das Haus ist alt."]
    name = "encoder.block.5.layer.1.DenseReluDense.wo.weight"
    assert np.array_equal(Weights(base, output)[name], Weights(base, shipped)[name])


def test_the_estimator_learns_which_word_the_editors_change(tmp_path, monkeypatch):
    monkeypatch.setattr(qe, "EPOCHS", 6)
    monkeypatch.setattr(qe, "_EACH_ERROR", 1)
    edit = Edit("The file is new.", "Die Akte ist neu.", "Die Datei ist neu.")
    qe.train([edit] * 4, exercises.general()[60:62], tmp_path / "learned")
    example = qe_data.labelled(PairTokenizer(XLMR.file(XLMR_PIECES)), edit.source, edit.draft, edit.target)
    (found,) = reference.estimator(tmp_path / "learned").relabelled([example])
    assert [error > 0.5 for error in found.words] == [False, True, False, False, False]
