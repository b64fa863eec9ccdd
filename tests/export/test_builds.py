import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from postedit import InvalidInput, Unavailable
from postedit_export import builds, translators


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POSTEDIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write(folder):
    (folder / "model.onnx").write_bytes(b"weights")


def test_a_killed_build_leaves_nothing_and_the_next_one_is_whole(cache):
    dying = "lambda folder: [(folder / 'half').touch(), os.kill(os.getpid(), 9)]"
    script = f"import os; from postedit_export import builds; builds.built('a', {dying})"
    assert subprocess.call([sys.executable, "-c", script]) == -9
    assert not (cache / "a").exists()
    assert {path.name for path in builds.built("a", write).iterdir()} == {"model.onnx", "manifest.json"}


def test_builds_at_once_write_once():
    calls = []

    def slowly(folder):
        calls.append(time.sleep(0.2))
        write(folder)

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: builds.built("a", slowly), range(3)))) == 1
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda path: path.unlink(), "is missing"), (lambda path: path.write_bytes(b"we"), "is cut off: 2 bytes, not 7")],
)
def test_a_damaged_file_is_named_with_the_remedy(damage, message):
    damage(builds.built("a", write) / "model.onnx")
    with pytest.raises(Unavailable, match=f"model.onnx {message}; delete "):
        builds.built("a", write)


def test_other_weights_are_another_revision(tmp_path):
    (tmp_path / "t5-small.safetensors").write_bytes(b"other")
    shipped, own = (translators.resolve(["t5-small"], folder)[0].revision for folder in (None, tmp_path))
    assert shipped != own


def test_cut_off_weights_are_named(tiny_marian, tmp_path):
    weights = shutil.copytree(tiny_marian, tmp_path / "cut") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:50_000])
    with pytest.raises(Unavailable, match=r"model\.safetensors is cut off"):
        translators.resolve([str(weights.parent)])[0].export(tmp_path / "out")


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(InvalidInput, match=r"no Marian model: it lacks config\.json"):
        translators.resolve([str(tmp_path)])
