import resource
import shutil
import subprocess
import zipfile
from fnmatch import fnmatch
from pathlib import Path

import pytest

from tests.processes import ROOT


def test_no_installation_is_made_in_order_to_back_it_up(new_site, tmp_path):
    site = new_site()
    assert f"no installation in {site.folder}" in site.run("backup", succeeds=False)
    assert list(tmp_path.iterdir()) == []

    site.folder.mkdir()
    for name in ("secret_key", "waypost.sqlite3"):
        (site.folder / name).write_text("key" * (name == "secret_key"))
    assert "no installation" in site.run("backup", succeeds=False)
    assert list(tmp_path.iterdir()) == [site.folder]


def test_a_backup_has_the_operators_words_and_one_that_fails_leaves_nothing(new_site, tmp_path):
    def back_up(**options):
        command = [*site.command, "backup"]
        return subprocess.run(
            command, env=site.environment, cwd=tmp_path, capture_output=True, text=True, **options
        )

    site = new_site()
    site.python("pass")
    assert "nothing to back up" in site.run("backup", succeeds=False)

    site.python("Installation(legal_name='Bay Boards').save()")
    full = back_up(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert (full.returncode, full.stderr.startswith("Error: No backup was made")) == (1, True), full.stderr
    assert list(tmp_path.iterdir()) == [site.folder]

    own_words = site.folder / "locale/it/LC_MESSAGES/django.po"
    own_words.parent.mkdir(parents=True)
    own_words.write_text('msgid "Book now"\nmsgstr "Prenota"\n')
    done = back_up()
    assert done.stderr.startswith(f"Saved Bay Boards: {site.folder / 'waypost.sqlite3'}")
    assert "secret_key" in zipfile.ZipFile(Path(done.stdout.strip())).namelist()

    shutil.rmtree(site.folder / "locale")
    site.run("restore", done.stdout.strip(), "--replace")
    assert "Prenota" in own_words.read_text()


@pytest.mark.parametrize("ignore_file", [".gitignore", ".dockerignore"])
@pytest.mark.parametrize("backup", ["backup.zip", "waypost-20270101-030000.zip"])
def test_backups_stay_out_of_commits_and_images(ignore_file, backup):
    patterns = (ROOT / ignore_file).read_text().splitlines()
    assert any(fnmatch(backup, pattern.removeprefix("**/")) for pattern in patterns)
