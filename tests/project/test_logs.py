import logging
import secrets

import pytest

from waypost.operations.logs import Redacting


@pytest.mark.parametrize(
    ("message", "logged"),
    [
        ("Error: /player/0f3a9c1d2b4e5f60718293a4b5c6d7e8/poll/", "Error: /player/…/poll/"),
        ("Error: /advertise/proposals/Zk3-9aQ_x7LmP2vB8nRt5w.pdf", "Error: /advertise/proposals/….pdf"),
        ("Refused Bearer wp_Zk3-9aQ_x7LmP2vB8nRt5wZk3-9aQ_x7LmP2vB8nRt5", "Refused Bearer …"),
        ("No redis://waypost:hunter2@cache:6379/0", "No redis://waypost:…@cache:6379/0"),
        ("Error: /admin/billboards/face/12/change/", "Error: /admin/billboards/face/12/change/"),
    ],
)
def test_logs_hold_no_tokens_or_passwords(message, logged):
    assert Redacting().format(logging.makeLogRecord({"msg": message})).endswith(logged)


def test_a_traceback_loses_its_tokens_and_keeps_its_frames():
    token = secrets.token_hex(20)
    with pytest.raises(KeyError) as raised:
        raise KeyError(token, f"/player/{token}/")
    record = logging.makeLogRecord({"exc_info": (raised.type, raised.value, raised.tb)})
    logged = Redacting().format(record)
    assert logged.endswith("KeyError: ('…', '/player/…/')")
    assert f'File "{__file__}"' in logged
