import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from lxml import html

from postedit import Client
from postedit_workbench import documents
from tests.workbench.documents.samples import docx, find, p, r, sources, unit, xliff1
from tests.workbench.memory.test_tmx import file, read, tu

POSTEDIT = str(Path(sys.executable).with_name("postedit"))


@pytest.fixture
def run(running, tmp_path):
    def run(*arguments, stdin=b"", **options):
        environment = os.environ | {"POSTEDIT_URL": running.grpc_url, "POSTEDIT_STORE": str(tmp_path), "TERM": "xterm"}
        environment.pop("NO_COLOR", None)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run([POSTEDIT, *arguments], input=stdin, cwd=tmp_path, env=environment, **pipes)

    return run


def test_a_file_and_a_pipe_give_the_bare_translation(run, client, tmp_path):
    text = "\ufeffGood morning.\r\n\r\n  [red] is a colour.\r\n"
    (tmp_path / "in.txt").write_bytes(text.encode())
    assert run("translate", "in.txt", "-o", "out.txt").returncode == 0
    expected = client.translate(text).text.encode()
    assert (tmp_path / "out.txt").read_bytes() == run("translate", stdin=text.encode()).stdout == expected


def test_json_holds_the_marks(run):
    (segment,) = json.loads(run("translate", "--json", stdin=b"Good morning.").stdout)["segments"]
    assert [word["text"] for word in segment["words"]] == ["Guten", "Morgen", "."]


def test_a_terminal_gets_marks_in_colour_and_none_of_the_texts_own_escapes(run):
    ours, theirs = pty.openpty()
    run("translate", stdin=b"\x1b[2J The night shift did not bat an eye, and the boss hit the roof.", stdout=theirs)
    shown = os.read(ours, 10_000)
    assert re.search(rb"\x1b\[[\d;]*3[13]m\w", shown)
    assert b"\x1b[2J" not in shown


def test_review_lists_the_worst_line_first(run, tmp_path):
    (tmp_path / "en").write_text("Good morning.\n\nThe dog sleeps next to Anna.\n", encoding="utf-8")
    (tmp_path / "de").write_bytes("\ufeffGuten Morgen.\r\n\r\nDer Hund schläft neben Peter.".encode())
    shown = run("review", "en", "de").stdout.decode()
    assert re.findall(r"line (\d)", shown) == ["3", "1"]
    assert "[Peter]" in shown
    assert [item["line"] for item in json.loads(run("review", "en", "de", "--json").stdout)] == [1, 3]


def test_review_takes_an_empty_last_line_for_an_untranslated_one(run, tmp_path):
    (tmp_path / "en").write_text("Good morning.\nGood night.\n", encoding="utf-8")
    (tmp_path / "de").write_text("Guten Morgen.\n\n\n", encoding="utf-8")
    assert [item["quality"] > 0 for item in json.loads(run("review", "en", "de", "--json").stdout)] == [True, False]


def test_several_files_are_written_beside_their_inputs_and_a_bad_one_fails_alone(run, tmp_path):
    files = {
        "cut.docx": b"PK\x03\x04",
        "a.docx": docx(p("Press the ", r("red", "<w:b/>"), " button.")),
        "b.xlf": xliff1(unit("Good morning.") + unit("Stop", '<target state="final">Halt!</target>', id=2)),
        "c.txt": b"Good night.",
        "c.de.txt": b"Edited since.",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = run("translate", "cut.docx", "a.docx", "b.xlf", "c.txt")
    assert result.returncode == 2
    assert re.search(r"(?s)cut.docx: it is damaged.*c.de.txt exists.*2 of 4 files", result.stderr.decode())
    assert {path.name for path in tmp_path.iterdir()} == {*files, "a.de.docx", "b.de-DE.xlf"}
    assert {name: (tmp_path / name).read_bytes() for name in files} == files
    assert re.search(r" <g1>rote\w?</g1> ", *sources("a.docx", (tmp_path / "a.de.docx").read_bytes()))
    xliff = (tmp_path / "b.de-DE.xlf").read_bytes()
    units = documents.read("b.xlf", xliff).units
    assert [(found.target.split()[-1], found.confirmed) for found in units] == [("Morgen.", False), ("Halt!", True)]
    assert len(find(xliff, "alt-trans")) == 1


def test_a_memory_and_a_glossary_shape_a_word_file_that_leaves_as_xliff(run, tmp_path):
    entry = tu("Press the <hi>red</hi> button.", "<hi>Rot</hi> drücken.")
    (tmp_path / "a.tmx").write_bytes(file(entry).encode())
    (tmp_path / "a.csv").write_bytes(b"car;Kraftwagen\r\nhalf;\r\n")
    press = "Press the ", r("red", "<w:b/>"), " button."
    (tmp_path / "a.docx").write_bytes(docx(p(*press) + p("My car is red. ", *press)))
    assert b"1 added" in run("memory", "import", "Acme", "a.tmx").stderr
    result = run("translate", "a.docx", "--memory", "acme", "--glossary", "a.csv", "-o", "a.xlf")
    assert re.search(rb"(?s)a.csv: line 2 lacked.*2 of 3 segments came from the memory", result.stderr)
    xliff = (tmp_path / "a.xlf").read_bytes()
    targets = [found.target for found in documents.read("a.xlf", xliff).units]
    assert targets == ["<g1>Rot</g1> drücken.", "Mein Kraftwagen ist rot. <g1>Rot</g1> drücken."]
    assert re.findall(rb'state-qualifier="(.*?)"', xliff) == [b"exact-match", b"mt-suggestion"]
    assert read(run("memory", "export", "Acme").stdout) == read(file(entry))
    assert b"is for en-US to de-DE" in run("translate", "a.docx", "--memory=Acme", "--target-lang=fr").stderr


def test_review_of_an_xliff_is_a_report_and_a_gate(run, tmp_path):
    good = unit("Good morning.", "<target>Guten Morgen.</target>")
    bad = unit('The dog sleeps next to <g id="1">Anna</g>.', "<target>Der Hund &lt;script> Peter.</target>", id=2)
    (tmp_path / "job.xlf").write_bytes(xliff1(good + bad + unit("Left out.", id=3)))
    failed = run("review", "job.xlf", "--fail-under", "0.95", "--html", "report.html", "--json")
    assert failed.returncode == 4
    assert [item["place"] for item in json.loads(failed.stdout)] == ["unit 1", "unit 2", "unit 3"]
    page = html.fromstring((tmp_path / "report.html").read_bytes())
    assert page.xpath("//tbody//th/text()") == ["unit 3", "unit 2", "unit 1"]
    assert "Peter" in page.xpath("//td/mark/text()")
    assert not page.xpath("//script")
    passed = run("review", "job.xlf", "--fail-under", "0.1")
    assert passed.returncode == 0
    assert "not translated: 1" in passed.stderr.decode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["translate", "latin1"], "latin1: not valid UTF-8, in line 2"),
        (["translate", "absent"], "absent: No such file"),
        (["translate", "."], "Is a directory"),
        (["translate", "one", "-o", "./one"], "is the input"),
        (["translate", "one", "-o", "no/where"], "no such folder"),
        (["translate", "one", "--target-lang", "xx"], "no model translates en-xx"),
        (["translate", "one", "--beam", "11"], "limit of 10"),
        (["translate", "one", "--bean"], "No such option"),
        (["review", "one", "two"], "one has 1 lines but two has 2"),
        (["translate", "one", "two", "-o", "out"], "out is no folder"),
        (["translate", "nl.xlf", "-o", "out"], "nl.xlf: no model translates en-nl"),
        (["translate", "one", "-o", "out.docx"], "cannot be written as .docx"),
        (["translate", "one", "--memory", "Acme"], "no memory named Acme"),
        (["review", "one"], "one: it is no XLIFF"),
        (["review", "nl.xlf", "--html", "nl.xlf"], "is the input"),
        (["review", "nl.xlf", "--fail-under", "80"], "from 0 to 1"),
        (["export", "--mt-model", "."], "no Marian model"),
    ],
)
def test_bad_input_gets_its_cause_and_status_2(run, tmp_path, arguments, message):
    for name, content in {"latin1": b"ok\ncaf\xe9", "one": b"Hello\n", "two": b"a\nb\n"}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "nl.xlf").write_bytes(xliff1(unit("Hello"), 'target-language="nl-BE"'))
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (2, b"")
    assert message in result.stderr.decode()
    assert b"Traceback" not in result.stderr
    assert (tmp_path / "one").read_bytes() == b"Hello\n"
    assert not (tmp_path / "out").exists()


def test_no_server_and_a_busy_port_get_status_3(run):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        absent = run("translate", "--url", f"127.0.0.1:{port}", stdin=b"Hello")
        taken.listen()
        busy = run("serve", "--http-port", str(port))
    assert (absent.returncode, busy.returncode) == (3, 3)
    assert f"no server answers at 127.0.0.1:{port}" in absent.stderr.decode()
    assert busy.stderr.decode() == f"postedit: cannot listen on port {port}: address already in use\n"


def test_a_private_server_translates_offline():
    command = [POSTEDIT, "translate", "--mt-model", "t5-small"]
    subprocess.run([POSTEDIT, "export", *command[2:]], check=True)
    result = subprocess.run(
        command, input=b"Good morning.", capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}
    )
    assert re.fullmatch(rb"Gute[nr] Morgen\.", result.stdout)


def test_serve_holds_several_pairs_and_leaves_no_process(tiny_marian, tmp_path):
    models = ["--mt-model", "t5-small", "--mt-model", str(tiny_marian)]
    ports = [f"--{name}-port=0" for name in ("http", "grpc", "metrics")]
    environment = os.environ | {"TMPDIR": str(tmp_path), "POSTEDIT_PORT": "0", "POSTEDIT_STORE": str(tmp_path)}
    with subprocess.Popen([POSTEDIT, "serve", *models, *ports], stdout=subprocess.PIPE, env=environment) as process:
        try:
            shown = ""
            while " log " not in shown and (line := process.stdout.readline()):
                shown += line.decode()
            assert "Pumpe" in shown
            assert "Serving en-de, en-fr, en-nl" in shown
            with Client(re.search(r"gRPC +(\S+)", shown)[1]) as client:
                # Random weights write nonsense, so this shows what holds with no help from the model.
                (segment,) = client.translate("She sold {count} 📦 to Łódź.", target_lang="nl").segments
            assert [segment.target.count(span) for span in ("{count}", "📦", "Łódź", "<unk>")] == [1, 1, 1, 0]
            assert segment.models["mt"].startswith("tiny-marian@")
            children = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    alive = psutil.wait_procs(children, timeout=0)[1]
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
