"""A backup is one zip: a manifest, the database as a SQLite file, the secret key, and the files."""

import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, DatabaseError
from django.utils import timezone

from waypost.core.data_folder import NAME_IT, write_secret_key
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.jobs.dispatch import worker_is_alive
from waypost.jobs.models import WorkerHeartbeat
from waypost.operations import databases, upgrades

FORMAT_VERSION = 1
MANIFEST, DATABASE, SECRET_KEY, FILES = "manifest.json", "waypost.sqlite3", "secret_key", "files/"
LOCALE = "locale/"
"""The operator's own words for the site, in the data folder. A backup need not have any."""


def back_up(path: Path) -> None:
    if path.exists():
        raise Refusal(f"{path} already exists. Name a new file.")
    if not (holds_data() or Installation.objects.exists()):
        raise Refusal(f"There is nothing to back up in {databases.description()}. {NAME_IT}")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    try:
        _write(path)
    except (OSError, DatabaseError) as error:
        cause: BaseException = error
        while cause.__context__:  # cleaning up on a full disk fails too, and says less
            cause = cause.__context__
        raise Refusal(f"No backup was made at {path}: {cause}. The installation is unchanged.") from None


def _write(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        database, draft = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        # The database first: a file is stored before the row that names it.
        databases.snapshot(database)
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(
                MANIFEST, json.dumps({"format": FORMAT_VERSION, "made": timezone.now().isoformat()})
            )
            archive.writestr(SECRET_KEY, settings.SECRET_KEY)
            archive.write(database, DATABASE)
            for file in filter(Path.is_file, (settings.DATA_FOLDER / LOCALE).rglob("*")):
                archive.writestr(file.relative_to(settings.DATA_FOLDER).as_posix(), file.read_bytes())
            for name in _stored_files():
                with (
                    suppress(FileNotFoundError),  # pruned since it was listed
                    default_storage.open(name) as source,
                    archive.open(FILES + name, "w", force_zip64=True) as target,
                ):
                    shutil.copyfileobj(source, target)
        with draft.open("rb+") as written:
            os.fsync(written)  # a network drive may not say before now that it is full
        draft.replace(path)


def restore(path: Path, *, replace: bool) -> None:
    refuse_unless_free(replace=replace)
    try:
        with (
            zipfile.ZipFile(path) as archive,
            tempfile.TemporaryDirectory(dir=settings.DATA_FOLDER) as scratch,
        ):
            if json.loads(archive.read(MANIFEST))["format"] > FORMAT_VERSION:
                raise Refusal(f"{path} was made by a newer Waypost. Upgrade Waypost to restore it.")
            if damaged := archive.testzip():
                raise Refusal(f"{path} is damaged at {damaged}. Nothing was changed.")
            with databases.sqlite_file(Path(archive.extract(DATABASE, scratch))) as alias:
                upgrades.is_behind(alias)  # refuses a newer release's data before any file is written
                _restore_files(archive)
                take_over(alias)
            write_secret_key(settings.DATA_FOLDER, archive.read(SECRET_KEY).decode())
    except (zipfile.BadZipFile, KeyError) as error:
        raise Refusal(f"{path} is not a Waypost backup ({error}).") from None


def take_over(alias: str) -> None:
    """Make another Waypost database's rows this installation's."""
    if upgrades.is_behind(alias):
        databases.migrate(alias)
    databases.replace_rows(alias, DEFAULT_DB_ALIAS)
    WorkerHeartbeat.objects.all().delete()


def refuse_unless_free(*, replace: bool) -> None:
    if worker_is_alive():
        raise Refusal("Waypost is running on this data. Stop it first.")
    if not replace and holds_data():
        raise Refusal("This installation already holds data. Use an empty one, or --replace to overwrite it.")


def holds_data() -> bool:
    ours = ("accounts", "billboards", "ooh_market", "etourism")
    return any(model._base_manager.exists() for model in apps.get_models() if model._meta.app_label in ours)


def _restore_files(archive: zipfile.ZipFile) -> None:
    for member in archive.namelist():
        if member.startswith(FILES):
            name = member.removeprefix(FILES)
            default_storage.delete(name)
            with archive.open(member) as source:
                default_storage.save(name, File(source))
        elif member.startswith(LOCALE):
            archive.extract(member, settings.DATA_FOLDER)


def _stored_files(folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):  # nothing has been stored yet
        folders, names = default_storage.listdir(folder)
        yield from (folder + name for name in names)
        for inner in folders:
            yield from _stored_files(f"{folder}{inner}/")
