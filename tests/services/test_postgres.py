"""SQLite lets one writer in at a time, which hides races. These run the suite's own tests on PostgreSQL."""

import os
import re
import subprocess
import sys

import pytest

from tests.processes import ROOT

MARK = re.compile(r"mark\.race\b")


def run_on(postgres, *selection):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment |= {"WAYPOST_TEST_POSTGRES": postgres.address, "WAYPOST_TEST_OWNER": ""}
    command = [sys.executable, "-m", "pytest", "-q", "--ignore=tests/services", *selection]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]


def test_racing_writers_never_oversell(postgres):
    files = [each for each in sorted(ROOT.glob("tests/**/test_*.py")) if MARK.search(each.read_text())]
    run_on(postgres, "-m", "race", *files)  # collecting the other files would take seconds


@pytest.mark.slow
def test_everything_else_behaves_as_on_sqlite(postgres):
    run_on(postgres, "-m", "not race and not slow", "--ignore=tests/learning", "--ignore=tests/commands")
