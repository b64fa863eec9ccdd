import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from postedit_workbench import preflight

ROOT = Path(__file__).parents[2]
LATEST_PYTHON = "python3.15"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.skipif(not shutil.which(LATEST_PYTHON), reason=f"there is no {LATEST_PYTHON}")
def test_the_sdk_and_the_command_line_work_on_the_latest_python(wheel, running, tmp_path):
    subprocess.run([LATEST_PYTHON, "-m", "venv", tmp_path], check=True)
    subprocess.run([tmp_path / "bin/pip", "install", "--quiet", "--no-compile", wheel], check=True)
    for url in (running.grpc_url, running.http_url):
        command = [tmp_path / "bin/postedit", "translate", "--url", url]
        assert "Österreich" in subprocess.check_output(command, input="I live in Austria.", encoding="utf-8")


def test_the_wheel_holds_the_repository_template_and_the_adapters(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    for name in (
        "model_repository/translate/config.pbtxt",
        "model_repository/mt/1/model.py",
        "adapters/qe.safetensors",
    ):
        assert f"postedit_export/{name}" in names


def test_the_command_line_starts_without_the_servers_packages():
    heavy = {"torch", "onnxruntime", "numba", "regex"}
    script = f"import sys, postedit_workbench.cli; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.call([sys.executable, "-c", script]) == 0


def test_what_the_machine_lacks_is_named(monkeypatch, tmp_path):
    assert preflight.platform_faults() + preflight.python_faults() == []
    monkeypatch.setattr(preflight.platform, "libc_ver", lambda: ("glibc", "2.31"))
    monkeypatch.setattr(preflight, "MEMORY", 10**15)
    glibc, memory = preflight.platform_faults()
    assert glibc == "glibc 2.35 or newer (this has glibc 2.31)"
    assert "GB of memory" in memory
    assert "GB free for" in preflight.disk_faults(tmp_path / "new", 2 * shutil.disk_usage(tmp_path).total)[0]


def test_the_example_mends_its_sentence(running):
    shown = subprocess.check_output([sys.executable, ROOT / "examples/mend.py", running.grpc_url], encoding="utf-8")
    assert "'Peter' is wrong" in shown
    assert "mit Anna im Garten" in shown
