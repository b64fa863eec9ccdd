"""What cannot run here is held to its linter or schema. None of them needs the network."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from loadtest.served import request
from tests.workbench.web.serving import Workbench, until

ROOT = Path(__file__).parents[2]
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


@pytest.mark.parametrize(
    "command",
    [
        "hadolint Dockerfile",
        "check-jsonschema --builtin-schema vendor.compose-spec compose.yaml",
        "kubernetes-validate --strict kubernetes/triton.yaml kubernetes/workbench.yaml",
        "promtool check rules alerts.yaml",
    ],
)
def test_the_linter_accepts(command):
    program, *arguments = command.split()
    if not (found := shutil.which(program, path=PATH)):
        pytest.skip(f"{program} is not installed")
    assert subprocess.call([found, *arguments], cwd=ROOT / "deploy") == 0


def test_compose_sets_what_the_proxy_reads():
    wanted = set(re.findall(r'"\$(\w+)"', (ROOT / "deploy/haproxy.cfg").read_text(encoding="utf-8")))
    assert wanted <= set(re.findall(r"(?m)^ +([A-Z_]+):", (ROOT / "deploy/compose.yaml").read_text(encoding="utf-8")))


def test_no_two_proxies_share_a_name_which_haproxy_refuses_since_3_3():
    names = re.findall(r"(?m)^(?:front|back)end (\w+)", (ROOT / "deploy/haproxy.cfg").read_text(encoding="utf-8"))
    assert len(set(names)) == len(names) > 0


def test_the_metrics_that_are_named_exist(running, client, tmp_path):
    files = [*ROOT.glob("deploy/**/*.yaml"), ROOT / "docs/operations.md"]
    named = {name for path in files for name in re.findall(r"postedit_\w+", path.read_text(encoding="utf-8"))}
    client.translate("Yes. No.")

    def reported():
        text = request(running.ports.metrics, "/metrics")[1].decode() + workbench.http.get("/metrics").text
        return set(re.findall(r"(?m)^postedit_\w+", text))

    with Workbench(tmp_path) as workbench:
        until(lambda: named - {"postedit_workbench"} <= reported())
