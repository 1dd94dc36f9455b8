"""The manual's own commands and links."""

import re
import shlex

import pytest

from tests.processes import ROOT
from tests.samples import CONTRACTS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]


def commands_in(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    return [
        shlex.split(line, comments=True)[1:] for line in blocks.splitlines() if line.startswith("waypost ")
    ]


@pytest.mark.slow
def test_the_commands_for_your_own_data_and_for_backups_work_as_written(new_site, tmp_path):
    (tmp_path / "faces.csv").write_text("Panel ID,Name\nF1,Station Road\n")
    (tmp_path / "contracts.csv").write_text(CONTRACTS)
    *steps, serve = commands_in("README.md")
    site = new_site()
    printed = [site.run(*step) for step in steps]
    assert printed[-1].startswith("advertiser,rank,face,score")
    assert serve == ["serve"]
    site.serve()

    back_up, restore = commands_in("docs/deployment.md")
    site.run(*back_up)
    restored = new_site()
    restored.run(*restore)
    assert restored.run(*steps[-1]) == printed[-1]


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (target.exists() and anchor):
        return target.exists()
    headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text())]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)] == []
