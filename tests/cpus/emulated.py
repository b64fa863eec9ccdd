"""The int8 products and the kernels on other CPUs, under qemu-user on x86-64. `make test-cpus` runs this."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tiny
from cpus import compute, worst
from postedit_export import builds, translators
from postedit_export.graphs import t5

ROOT = Path(__file__).parents[2]
# The kernels use no dot-product instruction and are slow to compile here, so they run on the oldest of each family.
CPUS = [
    ("x86_64", "Nehalem", ["products", "models"]),  # SSE4.2
    ("x86_64", "SandyBridge", ["products"]),  # AVX
    ("aarch64", "cortex-a72", ["products", "models"]),  # NEON
    ("aarch64", "neoverse-n1", ["products"]),  # dot products
    ("aarch64", "max", ["products"]),  # every extension that qemu has
]
ARM_PARTS = {"cortex-a72": "0xd08", "neoverse-n1": "0xd0c", "max": "0xd40"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_marian):
    folder = tmp_path_factory.mktemp("cpus")
    t5.export(tiny.t5(folder / "base"), tiny.dual_adapter(folder / "dual.safetensors"), folder / "dual")
    translators.resolve([str(tiny_marian)])[0].export(folder / "marian")
    return folder


def arm_python(cpu, root):
    """conda-forge's, with PyPI's wheels at our versions. `root` is filled with the files that qemu shows it."""
    home = builds.cache_folder() / f"aarch64-{builds.digest([ROOT / 'requirements.lock'])}"
    if not (home / "site").exists():
        conda = ["micromamba", "create", "-qy", "--no-pyc", "--platform=linux-aarch64", "-c", "conda-forge", "-p", home]
        subprocess.run([*conda, "python=3.12", "libstdcxx", "sysroot_linux-aarch64>=2.28"], check=True)
        pip = [sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:", "-c", ROOT / "requirements.lock"]
        pip += [f"--platform=manylinux{tag}_aarch64" for tag in ("2014", "_2_27", "_2_28")]
        subprocess.run([*pip, "--target", home / "site", "msgspec", "numba", "onnxruntime", "safetensors"], check=True)
    (root / "proc").mkdir(parents=True)
    for name in ("lib", "lib64"):
        (root / name).symlink_to(home / "aarch64-conda-linux-gnu/sysroot/lib64")
    # ONNX Runtime crashes on the host's description of itself.
    core = f"CPU implementer: 0x41\nCPU architecture: 8\nCPU variant: 0x0\nCPU part: {ARM_PARTS[cpu]}\nCPU revision: 0"
    cores = (f"processor: {index}\n{core}\n\n" for index in range(os.cpu_count()))
    (root / "proc/cpuinfo").write_text("".join(cores), encoding="ascii")
    paths = f"PYTHONPATH={home / 'site'}:{ROOT / 'ensemble'}"
    return ["-L", root, "-E", f"LD_LIBRARY_PATH={home / 'lib'}", "-E", paths, home / "bin/python3.12"]


@pytest.mark.parametrize(("family", "cpu", "parts"), CPUS, ids=[cpu for _, cpu, _ in CPUS])
def test_another_cpu_computes_what_this_one_does(folder, tmp_path, family, cpu, parts):
    assert shutil.which(f"qemu-{family}") and shutil.which("micromamba"), "this needs qemu-user and micromamba"
    exact, python = worst.write(folder), arm_python(cpu, tmp_path / "root") if family == "aarch64" else [sys.executable]
    command = [f"qemu-{family}", "-cpu", cpu, *python, compute.__file__, folder, tmp_path / "found.npz", *parts]
    subprocess.run(command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    found = dict(np.load(tmp_path / "found.npz"))
    for name in compute.products(folder):
        assert (found[name] == exact).all()
    if "models" in parts:
        for name, native in compute.models(folder).items():
            print(cpu, name, "differs by", difference := np.abs(found[name] - native).max())
            # A float that rounds the other way can move a byte, and so a logit by as much as int8 does.
            assert difference < (0.15 if name.startswith(("dual", "marian")) else 1e-5)
        for name in ("dual", "marian"):
            assert np.array_equal(found[f"{name} alone"], found[name][:1])
