import os
from pathlib import Path

import pytest
from hypothesis import settings

from postedit import Client
from postedit_workbench import server, session

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
settings.load_profile("seeded")
os.environ.setdefault("POSTEDIT_DEVICE", "cpu")  # `make test-gpu` is for the other


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    """What the user has learned or stored is neither read nor changed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("POSTEDIT_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"the data sets are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def running():
    """The default models on the real Triton."""
    with server.serve(session.repository(None)) as running:
        yield running


@pytest.fixture(scope="session")
def client(running):
    with Client(running.grpc_url) as client:
        yield client


@pytest.fixture(scope="session")
def tiny_marian(tmp_path_factory):
    import tiny

    return tiny.marian(tmp_path_factory.mktemp("models") / "tiny-marian")
