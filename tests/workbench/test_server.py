import standin
from postedit import Client
from postedit_workbench import server


def test_a_start_that_stalls_is_made_again(tmp_path, monkeypatch):
    models, tried = standin.repository(tmp_path / "models"), tmp_path / "tried"
    with (models / "mt/1/model.py").open("a", encoding="utf-8") as model:
        model.write(f"\nif not os.path.exists({str(tried)!r}):\n    os.mkdir({str(tried)!r})\n    time.sleep(600)\n")
    monkeypatch.setattr(server, "_STALL_SECONDS", 2)
    with server.serve(models) as running, Client(running.grpc_url) as client:
        assert client.translate("again").text == "AGAIN"
    assert tried.exists()
