import socket

import pytest

from postedit import Client, Error, InvalidInput, Overloaded, Timeout, Unauthorized, Unavailable
from tests.client.scripting import ANSWER, FULL, scripted_server


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture
def scripted():
    with scripted_server() as script:
        yield script


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.translate(b"bytes"), "text must be a string or a list of strings, not bytes"),
        (lambda c: c.translate(["fine", None]), r"text\[1\] must be a string, not NoneType"),
        (lambda c: c.translate(["fine", "a\ud800"]), r"text\[1\] is not valid Unicode"),
        (lambda c: c.translate("a", bean=2), "unknown option 'bean'"),
        (lambda c: c.translate("a", beam=11), "beam is 11.*limit of 10"),
        (lambda c: c.translate("a", beam="4"), "Expected `int`, got `str` - at `beam`"),
        (lambda c: c.translate("a", formality="polite"), "polite.*formality"),
        (lambda c: c.translate("a", timeout=0), "timeout must be a positive number"),
        (lambda c: c.estimate(["a", "b"], ["c"]), "2 sources but 1 targets"),
        (lambda c: c.estimate("a", ["c"]), "two strings or two lists"),
        (lambda c: c.estimate(["a", "b"], ["c", "d" * 10_001]), r"target\[1\] has 10,001 characters.*10,000"),
    ],
)
def test_bad_input_is_named_before_anything_is_sent(closed_port, call, message):
    with Client(f"127.0.0.1:{closed_port}") as client, pytest.raises(InvalidInput, match=message):
        call(client)


@pytest.mark.parametrize("scheme", ["", "http://"])
def test_no_server_is_unavailable_and_names_the_address(closed_port, scheme):
    with Client(f"{scheme}127.0.0.1:{closed_port}", retries=1) as client, pytest.raises(Unavailable) as caught:
        client.translate("Hello")
    assert str(closed_port) in str(caught.value)
    assert caught.value.retryable


def test_a_busy_or_restarting_server_is_asked_again(scripted):
    url, answers = scripted
    answers += [FULL, (503, {"error": "starting"}), FULL, ANSWER]
    with Client(url, retries=1) as client:
        assert client.translate("").text == ""
    assert not answers


@pytest.mark.parametrize(
    ("answer", "retries", "error"),
    [
        ((400, {"error": "no"}), 4, InvalidInput),
        ((401, {"error": "no"}), 4, Unauthorized),
        ((500, {"error": "no"}), 4, Error),
        ((503, {"error": "deadline exceeded: late"}), 4, Timeout),
        (FULL, 0, Overloaded),
        ((502, "<h1>Bad Gateway</h1>"), 0, Unavailable),
        ((200, "<h1>Welcome</h1>"), 4, Error),
        ((307, ""), 4, Error),
        (None, 4, Timeout),
    ],
)
def test_other_failures_are_typed_and_not_retried(scripted, answer, retries, error):
    url, answers = scripted
    answers += [answer, ANSWER]
    with Client(url, retries=retries) as client, pytest.raises(Error) as caught:
        client.translate("", timeout=30 if answer else 0.5)
    assert type(caught.value) is error
    assert answers[-1:] == [ANSWER]


@pytest.mark.parametrize(
    "url", ["", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port", "http://me:secret@127.0.0.1"]
)
def test_a_bad_address_is_named_without_its_password(url):
    with Client(url) as client, pytest.raises(InvalidInput, match="server address") as caught:
        client.translate("Hello")
    assert "secret" not in str(caught.value)


def test_a_closed_client_says_so():
    client = Client()
    client.close()
    with pytest.raises(Error, match="closed"):
        client.translate("Hello")
