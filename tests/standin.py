"""A repository of tiny Python models behind the real adapter, and `postedit serve` on it, for the tests of faults."""

import os
import re
import shutil
import sys
from pathlib import Path

from loadtest import calls, served

TEMPLATE = Path(__file__).parents[1] / "model_repository"
_MODEL = """\
import json, os, time
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from postedit_ensemble.triton import StepModel, infer

def tensor(item):
    return np.array([[item]], dtype=object)

def translate_preprocess(folder):
    return lambda inputs, _: {"done": tensor(b"\\0".join(inputs["text"]))}

def mt(folder):
    mark, threads = (folder / "1/mark").read_bytes(), ThreadPoolExecutor(64)

    def run(work):
        if work.startswith(b"/"):  # the name of a file to wait for
            open(work.split()[0] + b".awaited", "w").close()
            while not os.path.exists(work.split()[0]):
                time.sleep(0.01)
            if work.endswith(b"nested"):
                infer("translate", {"text": np.array([b"x" * 5000], dtype=object)})
        time.sleep(0.02)
        return {"done": tensor(b"\\0".join(text.upper() + mark for text in work.split(b"\\0")))}

    return lambda inputs, _: threads.submit(run, inputs["work"].item())

def translate_postprocess(folder):
    def run(inputs, _):
        texts = inputs["work"].item().split(b"\\0")
        results = [json.dumps({"text": text.decode(), "segments": [], "models": {}}).encode() for text in texts]
        return {"translation": np.array(texts, dtype=object), "result": np.array(results, dtype=object)}

    return run

class TritonPythonModel(StepModel):
    def load(self, folder):
        return globals()[folder.name](folder)
"""
_SERVE = """\
import os, pathlib, sys
from postedit_ensemble import watch
from postedit_workbench import cli, session
shipped = pathlib.Path(sys.argv.pop(1))
session.repository = lambda _, own, device: pathlib.Path((own / "where").read_text()) if own else shipped
watch.SILENT_SECONDS = int(os.environ.get("SILENT_SECONDS", watch.SILENT_SECONDS))
cli.main()
"""


def repository(folder, mark=""):
    """Its `translate` gives the text in capitals, and then the mark. With no mark at all, its `mt` fails to load."""
    steps = ["translate_preprocess", "mt", "translate_postprocess"]
    for name in [*steps, "translate", "monitor"]:
        shutil.copytree(TEMPLATE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / name / "1").mkdir(exist_ok=True)
    for name in steps:
        (folder / name / "1/model.py").write_text(_MODEL, encoding="utf-8")
    if mark is not None:
        (folder / "mt/1/mark").write_text(mark, encoding="utf-8")
    config = (folder / "translate/config.pbtxt").read_text(encoding="utf-8")
    for step in re.findall(r"(?s)  step \{.*?\n  \}\n", config):
        config = config if re.search(r'name: "(\w+)"', step)[1] in steps else config.replace(step, "")
    (folder / "translate/config.pbtxt").write_text(config.replace('"scored"', '"drafts"'), encoding="utf-8")
    return folder


def command(models):
    """Stands for `postedit`. Installed adapters are a file that says where their repository is."""
    return [sys.executable, "-c", _SERVE, str(models)]


def serve(models, *options, **environment):
    return served.serve(*options, postedit=command(models), environment=os.environ | environment)


async def capitals(client, chance):
    """A call for the load tests. Some are too large for the proxy to send again."""
    text = f"text {chance.random()} " * chance.choice([1, 1, 1, 1000])
    if (await client.translate(text, context=False, post_edit=False, estimate=False)).text != text.upper():
        raise calls.WrongAnswer
    return 1
