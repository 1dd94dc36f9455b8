import json

import pytest

from tests.samples import CONTRACTS

STORAGE = json.dumps({"BACKEND": "tests.commands.pathless.PathlessStorage"})
FIXES = "vehicle,time,latitude,longitude\n" + "".join(f"cab,{1700000000 + n},37.7,-122.4\n" for n in range(9))

STORE = f"""
from django.core.files.base import ContentFile
from billboards.creatives.library import create_creative
from tests.billboards.delivery.helpers import picture
from tests.support import run_job
from waypost.files import options, uploads

create_creative(picture(), code="AD")
for kind, table in ("trajectories", {FIXES!r}), ("contracts", {CONTRACTS!r}):
    file = ContentFile(table.encode(), "table.csv")
    upload = uploads.receive(kind, file, by=None, options=options.Options(create_missing=True))
    run_job(upload.job.kind, **upload.job.arguments)
"""
READ = """
from django.test import RequestFactory
from waypost.core.serving import media_response
from billboards.traces.storage import read_traces
from waypost.jobs.model_files import live_model

part = media_response(RequestFactory().get("/", headers={"Range": "bytes=1-3"}), Creative.objects.get().file)
fixes = sum(map(len, read_traces(TraceFile.objects.get())))
print(part.getvalue().decode(), fixes, live_model("media").variant)
"""


@pytest.mark.slow
def test_a_storage_without_paths_holds_every_kind_of_file_through_backup_and_restore(new_site, tmp_path):
    site, restored = new_site(WAYPOST_STORAGE=STORAGE), new_site(WAYPOST_STORAGE=STORAGE)
    site.python(STORE)
    site.run("train", "media", "--pin")
    site.run("backup", tmp_path / "backup.zip")
    restored.run("restore", tmp_path / "backup.zip")
    assert restored.python(READ) == "PNG 9 default"
    assert not (site.folder / "files").exists() and not (restored.folder / "files").exists()
