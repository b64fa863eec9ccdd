from postedit import Link
from postedit_workbench.evaluation import tags


def test_only_tags_around_part_of_a_segment_count():
    assert tags.partial_tags("<a>Press <b>this</b> key</a>.")
    assert not tags.partial_tags("<a>Press<c> </c>this<x/> key</a>.")


def test_f1_counts_the_words_inside_each_pair():
    pair = "<a>The <b>red door</b> shuts.</a>", "<a>Die <b>rote Tür</b> schließt.</a>"
    figures = tags.placement([pair], [[Link((8, 12), (9, 12), 1)]])
    assert figures["word F1 of the spans"] == "66.67%"
    assert figures["precision, recall"] == "100.00%, 50.00%"
