import subprocess
import sys

from tests.processes import ROOT

LOAD_ALL_THAT_TRAINS_NOTHING = """
import sys
import waypost.project.wsgi
from django.core.management import get_commands, load_command_class
from waypost.files.registry import importable
from waypost.jobs.learners import all_learners
from waypost.jobs.queue import job_kinds

importable(), all_learners(), job_kinds()
for name, app in get_commands().items():
    load_command_class(app, name)
sys.exit(" ".join({"torch", "numba"} & sys.modules.keys()) or None)
"""


def test_no_page_or_command_and_no_declaration_of_a_job_imports_torch_or_numba(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "platform"))
    subprocess.run([sys.executable, "-c", LOAD_ALL_THAT_TRAINS_NOTHING], cwd=ROOT, check=True)
