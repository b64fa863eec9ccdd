from hypothesis import given
from hypothesis import strategies as st

from postedit import batching
from postedit.wire import MAX_REQUEST
from postedit_ensemble.text.sentences import sentence_spans

STRETCHES = [
    "A short one. ",
    "it was wrapped over the\nnext line",
    "\n",
    "\r\n\r\n",
    "\n```\n",
    "- item",
    "Ended.\n",
    "by Dr.\n",
]


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text, "en")]


@given(st.lists(st.sampled_from(STRETCHES), max_size=25))
def test_a_split_text_has_the_sentences_of_the_whole(stretches):
    text, size = "".join(stretches), batching.PART_CHARACTERS
    batching.PART_CHARACTERS = 10
    try:
        parts = batching.split(text)
    finally:
        batching.PART_CHARACTERS = size
    assert "".join(parts) == text
    assert [sentence for part in parts for sentence in sentences(part)] == sentences(text)


def test_one_line_past_the_limit_is_cut_between_sentences():
    parts = batching.split("The pump stopped again. " * 10_000)
    assert len(parts) == 3
    assert all(len(part) <= MAX_REQUEST and part.endswith("again. ") for part in parts)


def test_text_with_no_space_is_still_cut_to_the_limit():
    assert [len(part) for part in batching.split("a" * 250_000)] == [100_000, 100_000, 50_000]


@given(st.lists(st.integers(1, 9000), max_size=300))
def test_every_item_is_in_one_request_of_bounded_size(sizes):
    groups = batching.groups(sizes)
    assert sorted(index for group in groups for index in group) == list(range(len(sizes)))
    assert all(len(g) == 1 or sum(sizes[i] for i in g) <= batching.REQUEST_CHARACTERS for g in groups)
