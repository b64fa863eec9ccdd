import csv

from loadtest.run import locust


def test_locust_users_get_right_answers_over_both_protocols(running, tmp_path):
    assert locust(running, 4, 6, f"--csv={tmp_path}/run") == 0
    rows = list(csv.DictReader((tmp_path / "run_stats.csv").read_text(encoding="utf-8").splitlines()))
    assert {row["Type"] for row in rows if row["Type"]} == {"grpc", "http"}
