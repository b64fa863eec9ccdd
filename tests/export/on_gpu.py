"""That the GPU is really used. `make test-gpu` runs this first; with no GPU it fails."""

from postedit_ensemble.cuda import device
from postedit_ensemble.models import open_network
from postedit_workbench import session


def test_tensorrt_encodes_and_the_cache_is_on_the_gpu(tmp_path):
    assert device.best() == "cuda", f"this machine would serve on {device.serving(tmp_path)}"
    folder = session.repository(None, device="cuda") / "mt/1/en-de"
    network = open_network(folder)
    network.encode([[5, 6, 1], [7] * 512])
    assert any(folder.glob(f"{device.GRAPHS}/encoder.engines/*.engine"))
    assert {layer.device_name() for layer in network.cache(8).values} == {"cuda"}
