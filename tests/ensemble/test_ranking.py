from math import log

from postedit_ensemble.suggest.ranking import short_list


def test_a_near_twin_gives_way_to_a_different_wording():
    texts = ["im großen alten Garten", "im großen alten Park", "draußen"]
    chosen = short_list(texts, [log(0.45), log(0.3), log(0.25)], 5)
    assert [index for index, _ in chosen] == [0, 2, 1]
    assert 1 >= chosen[0][1] > chosen[1][1] > chosen[2][1] > 0


def test_texts_with_the_same_words_are_each_listed_once():
    assert [index for index, _ in short_list(["a, b", "a ,b"], [-1, -2], 5)] == [0, 1]
    assert short_list([], [], 5) == []
