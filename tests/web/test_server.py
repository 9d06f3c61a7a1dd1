import socket

import pytest

import wahei

EDIT = {"headword": "dog", "edit": {"type": "verdict", "translation": "হুই", "verdict": "yes"}}


def test_confirmed_decision_survives_sigkill(start_server):
    server = start_server()
    assert server.send_request("edit", EDIT)[0] == 200
    server.kill()
    restarted = start_server()
    _, entry = restarted.send_request("entry", word="dogs")
    assert (entry["translations"][0]["word"], entry["translations"][0]["verdict"]) == ("হুই", "yes")
    assert restarted.send_request("undo", "{}")[1]["entry"]["translations"][0]["verdict"] == ""


def test_server_refuses_foreign_and_invalid_requests(start_server, tmp_path):
    server = start_server()
    for headers in (
        {"Host": f"other.example:{server.port}"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert server.send_request("edit", EDIT, headers)[0] == 403
        assert server.send_request("entries", headers=headers)[0] == 403
    for body in ("{", b"\xff", EDIT | {"side": 2}, EDIT | {"headword": " "}, EDIT | {"headword": "a" * 1001}):
        assert server.send_request("edit", body)[0] == 400
    assert server.send_request("import", "dog\tহুই".encode(), name="../list.tsv")[0] == 400
    status, content = server.send_request("import", b"PK", name="sheet.xlsx")
    assert status == 409 and "sheet.xlsx" in content["error"]
    assert server.send_request("status")[1]["reviewed_count"] == 1
    (tmp_path / "store.sqlite").unlink()
    status, content = server.send_request("edit", EDIT)
    assert status == 409 and "decision store" in content["error"]


def test_review_rejects_invalid_arguments(model_directory, tmp_path):
    with pytest.raises(wahei.WaheiError, match="outside the model directory"):
        wahei.review(model_directory, decisions=model_directory / "store.sqlite")
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(wahei.WaheiError, match="in use"):
        wahei.review(
            model_directory, decisions=tmp_path / "store", port=listener.getsockname()[1], browser=False
        )
