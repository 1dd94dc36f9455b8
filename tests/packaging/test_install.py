"""Installed copies, used from outside the checkout. They borrow this environment's dependencies."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.processes import ROOT
from tests.samples import CONTRACTS

pytestmark = pytest.mark.slow


def run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, **options)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_waypost_imports_trains_and_serves_the_demo(source, tmp_path, new_site):
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT)
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    environment = tmp_path / "environment"
    venv.create(environment, with_pip=True)
    run(environment / "bin/pip", "install", "-q", "--no-deps", requirement)
    # A path in a .pth file is not searched for more of them, so the checkout's editable install stays out.
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    site = new_site(command=[environment / "bin/waypost"])
    assert Path(site.python("import billboards; print(billboards.__file__)")).is_relative_to(environment)

    (tmp_path / "contracts.csv").write_text(CONTRACTS)
    site.run("import_data", "contracts", "contracts.csv", "--create-missing")
    assert "Stored media version" in site.run("train", "media")

    server = site.serve("--demo")
    assert "Ihre Reisen" in urlopen(server.address + "/de/").read().decode()
    for path in ("/", "/advertise/", "/admin/", "/api/docs/"):
        page = urlopen(server.address + path).read().decode()
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert assets
        assert {urlopen(server.address + asset).status for asset in assets} == {200}
