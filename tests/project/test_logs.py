import logging

import pytest

from waypost.project.operations.logs import Redacting


@pytest.mark.parametrize(
    ("message", "logged"),
    [
        ("Error: /player/0f3a9c1d2b4e5f60718293a4b5c6d7e8/poll/", "Error: /player/…/poll/"),
        ("No redis://waypost:hunter2@cache:6379/0", "No redis://waypost:…@cache:6379/0"),
        ("Error: /admin/billboards/face/12/change/", "Error: /admin/billboards/face/12/change/"),
    ],
)
def test_logs_hold_no_tokens_or_passwords(message, logged):
    assert Redacting().format(logging.makeLogRecord({"msg": message})).endswith(logged)
