import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from postedit_ensemble import runtime
from postedit_ensemble.search import avx2
from postedit_ensemble.search.products import Product
from postedit_export.graphs.network import NetworkWriter

pytestmark = pytest.mark.skipif(not avx2.CAN_RUN, reason="this CPU has no AVX2")


@pytest.mark.parametrize("rows", [1, 4, 7, 130])
@pytest.mark.parametrize("spread", [5, 30, 45, 60, 1000])  # from sums that all fit 16 bits to none that does
@pytest.mark.parametrize("is_aligned", [False, True])
def test_the_sums_are_those_of_onnx_runtime_and_exact(tmp_path, monkeypatch, rows, spread, is_aligned):
    rng = np.random.default_rng(rows + spread)
    x = rng.normal(0, spread, (rows, 128)).clip(-127, 127).round()
    weight = rng.normal(size=(192, 128))
    if is_aligned:  # the worst case: a column that is a multiple of a row
        weight[:] = x[np.arange(192) % rows] * rng.choice([-1, 1], (192, 1))
    (writer := NetworkWriter(tmp_path, None)).product("layer", weight.astype(np.float32))
    exact = x @ np.fromfile(tmp_path / "layer.data", np.int8).reshape(128, 192)
    for is_ours in (True, False):
        monkeypatch.setattr(avx2, "IS_FASTEST", is_ours)
        product = Product(tmp_path / "layer.onnx", writer.tables["layer.columns"])
        assert np.array_equal(product(((x + 128).astype(np.uint8), None))[0], exact)


def test_a_helper_and_other_threads_change_no_sum():
    rng = np.random.default_rng(0)
    weights = rng.integers(-60, 60, (256, 1024), np.int8)
    packed, inputs = avx2.pack(weights), [rng.integers(1, 256, (rows, 256), np.uint8) for rows in (1, 9, 40)]
    exact = [(x - 128.0) @ weights for x in inputs]

    def is_right(thread):
        with runtime.working() if thread == 0 else contextlib.nullcontext():
            return all(np.array_equal(avx2.product(packed, inputs[n % 3]), exact[n % 3]) for n in range(1500))

    assert is_right(0)
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(is_right, range(3)))
