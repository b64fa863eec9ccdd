import os

import pytest
from playwright.sync_api import expect

from loadtest.bench.page import chromium, chromium_path
from tests.workbench.web.driving import Translator
from tests.workbench.web.serving import KEY, PATIENCE, Workbench

DEVICES = {
    "desk": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True},
}

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="session")
def workbench(running, tmp_path_factory):
    with Workbench(tmp_path_factory.mktemp("store"), running.grpc_url) as workbench:
        yield workbench


@pytest.fixture(scope="session")
def guarded(running, tmp_path_factory):
    options = f"--api-key={KEY}", "--pair=en-de", "--pair=en-fr"
    with Workbench(tmp_path_factory.mktemp("store"), running.grpc_url, *options) as workbench:
        yield workbench


@pytest.fixture(scope="session")
def alone(tmp_path_factory):
    """With no Triton, so that a test can say what the store holds."""
    with Workbench(tmp_path_factory.mktemp("store")) as workbench:
        yield workbench


@pytest.fixture(scope="module")  # no longer, since Playwright holds this thread's event loop
def browser():
    if not chromium_path() and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def seat(browser):
    """Opens a browser at a workbench. A script's error, or a request to another host, fails the test."""
    faults, contexts = [], []

    def seat(workbench, device="desk"):
        contexts.append(context := browser.new_context(**DEVICES[device]))
        context.set_default_timeout(1000 * PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        context.on("request", lambda request: workbench.url in request.url or faults.append(request.url))
        return Translator(context.new_page(), workbench, device == "phone")

    yield seat
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(params=DEVICES)
def person(request, seat, workbench):
    for document in workbench.http.get("/api/documents").json()["documents"]:
        workbench.http.delete(f"/api/documents/{document['id']}")
    return seat(workbench, request.param)
