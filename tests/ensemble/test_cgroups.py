import math

import pytest

from postedit_ensemble.cgroups import cpu_limit

V1 = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 1.5),
        ("0::/", {"cpu.max": "max 100000\n"}, math.inf),
        ("0::/a.slice/b", {"a.slice/cpu.max": "200000 100000\n", "a.slice/b/cpu.max": "800000 100000\n"}, 2),
        ("5:cpuset:/\n4:cpu,cpuacct:/docker/ab", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "300000\n"}, 3),
        ("4:cpu,cpuacct:/", V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}, math.inf),
    ],
)
def test_the_tightest_limit_holds(tmp_path, groups, files, cores):
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{n}": t for n, t in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="ascii")
    assert cpu_limit(tmp_path) == cores
