from dataclasses import replace

import pytest
from lxml import etree

from loadtest.bench import chart, layouts, plan, results, tables, timing
from loadtest.bench.results import Goal, Row
from postedit import InvalidInput

PEER = Row("translate/peer", "a < b", 1000, 30.0, against="CTranslate2", other_value=12.0, ratio=2.5, goal=Goal(2, 2.8))
HTTP = replace(PEER, name="translate/http", against="gRPC", ratio=0.5, goal=Goal(0.85, 0.95))


def test_systems_get_the_same_slices_in_alternating_order():
    calls = []
    systems = {name: lambda items, name=name: calls.append(name + items) or items.upper() for name in "12"}
    runs = timing.in_turns(systems, "abcdefg", warm_up="z")
    assert calls == ["1z", "2z", "1ab", "2ab", "2cd", "1cd", "1efg", "2efg"]
    assert runs["1"].outputs == runs["2"].outputs == list("ABCDEFG")


def test_a_system_that_drops_items_gets_no_figure():
    with pytest.raises(ValueError, match="lazy gave 1 outputs for 2 items"):
        timing.in_turns({"lazy": lambda items: items[:1]}, "abcdef")


def test_one_disturbed_turn_does_not_move_a_ratio():
    assert timing.Runs([1, 2, 30]).times_as_fast(timing.Runs([2, 4, 6])) == 2


@pytest.mark.parametrize(("threads", "batch"), [(1, 256), (2, 1024), (4, 8192)])
def test_the_search_finds_a_peers_best_layout(threads, batch):
    tried = []

    def seconds(layout):
        tried.append(layout)
        return (layout.threads != threads) + max(layout.batch / batch, batch / layout.batch)

    best = layouts.fastest(layouts.splits("cpu", ["int8"], 4, 1024), seconds)
    assert (best.workers, best.threads, best.batch) == (4 // threads, threads, batch)
    assert len(tried) == len(set(tried))


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["small"], [["small/peer"]]),
        (["translate/http", "translate/peer"], [["translate/peer", "translate/http"]]),
        (["*/cli"], [["defaults/cli"], ["estimate/cli"]]),
        (["documents"], [["documents"]]),
    ],
)
def test_rows_are_chosen_by_name_group_or_pattern(patterns, names):
    assert [own for _, own in plan.chosen(patterns)] == names


def test_some_rows_run_only_when_named_and_a_wrong_name_is_refused():
    assert [trial for trial, _ in plan.chosen([])] == plan.USUAL
    assert len(plan.NAMES) == len(set(plan.NAMES))
    with pytest.raises(InvalidInput, match="no row is called transl;"):
        plan.chosen(["transl"])


def test_a_goal_knows_whether_more_or_less_is_better():
    assert [Goal(2, 3).verdict(figure) for figure in (1.9, 2, 3)] == ["missed", "floor", "target"]
    assert [Goal(20, 8).verdict(figure) for figure in (21, 20, 8)] == ["missed", "floor", "target"]


def test_rows_saved_at_different_times_make_one_table(tmp_path):
    file = tmp_path / "new/results.json"
    results.save(file, [replace(PEER, ratio=1.0), replace(HTTP, machine="new")])
    results.save(file, [replace(PEER, machine="old")])
    title, _, _, _, peer, http = tables.markdown(list(results.load(file).values())).splitlines()
    assert title == "Measured on old; translate/http on new."
    assert "| 30.0 a second | CTranslate2: 12.0 | 2.50 | 2, 2.8: floor |" in peer
    assert "| 0.50 | 0.85, 0.95: missed |" in http


def test_the_chart_has_each_peer_and_an_interfaces_worst_share():
    texts = set(etree.fromstring(chart.svg([PEER, HTTP, replace(HTTP, name="align/http", ratio=0.99)])).itertext())
    assert {"a < b · CTranslate2", "2.50", "HTTP · translate", "0.50"} <= texts
    assert "0.99" not in texts
