"""The command around the training, which tests/export/test_learning.py runs on real models."""

import pytest
import typer
from typer.testing import CliRunner

import tiny
from postedit import Error, InvalidInput, Unavailable
from postedit_export.learn import course, exam
from postedit_workbench import learned
from postedit_workbench.commands import learn


@pytest.fixture(autouse=True)
def _empty_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def run(*arguments):
    app = typer.Typer()
    app.command()(learn.learn)
    return " ".join(CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output.split())


def tmx(folder, count):
    unit = '<tu><tuv xml:lang="en-US"><seg>{}</seg></tuv><tuv xml:lang="de-DE"><seg>Ein Satz.</seg></tuv></tu>'
    units = "".join(map(unit.format, tiny.sentences(count)))
    path = folder / "client.tmx"
    path.write_text(f'<tmx version="1.4"><header srclang="en-US"/><body>{units}</body></tmx>', encoding="utf-8")
    return path


def trained(monkeypatch, **marks):
    """Stands in for the training: each adapter gets that TER, where the shipped model has 50."""

    def candidates(edits, name, work, say):
        work.mkdir()
        for job, mark in marks.items():
            (work / job).write_text(str(mark), encoding="utf-8")
            yield course.Candidate(job, work / job, f"{job}+{mark}", [exam.Result(exam.HELD_OUT, 50, mark, 50)])

    monkeypatch.setattr(course, "learn", candidates)


def installed():
    return {path.name: path.read_text(encoding="utf-8") for path in learned.current().iterdir()}


def test_only_what_is_better_is_installed_and_each_undo_goes_back_one_run(tmp_path, monkeypatch):
    trained(monkeypatch, mt=40, qe=41)
    shown = run("--tmx", tmx(tmp_path, 200))
    assert "whole server's" in shown
    assert "TER 50.0 40.0 < 50.0" in shown
    trained(monkeypatch, mt=30, qe=60)
    assert "for qe is not installed" in run("--tmx", tmx(tmp_path, 200))
    assert installed() == {"mt": "30"}
    assert "Removed mt (mt+30), learned from client.tmx" in run("--undo")
    assert installed() == {"mt": "40", "qe": "41"}
    assert "shipped models are in use" in run("--undo")
    assert learned.current() is None
    with pytest.raises(InvalidInput, match="nothing to go back from"):
        run("--undo")


def test_a_worse_model_changes_nothing(tmp_path, monkeypatch):
    trained(monkeypatch, mt=51)
    assert "failed" in run("--tmx", tmx(tmp_path, 200))
    assert learned.current() is None
    trained(monkeypatch, mt=40)
    run("--tmx", tmx(tmp_path, 200))
    trained(monkeypatch, mt=51)
    assert "learned before is still in use" in run("--tmx", tmx(tmp_path, 200))
    assert installed() == {"mt": "40"}


def test_too_little_data_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match="too little to learn from: 12 different"):
        run("--tmx", tmx(tmp_path, 12))
    with pytest.raises(InvalidInput, match="too little to learn from: 0 different"):
        run("--documents")


def test_two_runs_never_change_the_installation_at_once():
    with learned.locked(), pytest.raises(Error, match="another postedit learn"):
        run("--undo")


def test_a_damaged_history_names_its_file():
    learned.folder().mkdir(parents=True)
    (learned.folder() / "history.json").write_text("[{", encoding="utf-8")
    with pytest.raises(Unavailable, match=r"history\.json is damaged"):
        learned.current()
