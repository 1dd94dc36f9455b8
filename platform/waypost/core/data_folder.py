"""The folder that holds an installation: its database, secret key, artwork and models."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from waypost.errors import Refusal

NAME_IT = "Set WAYPOST_DATA, and DATABASE_URL if you use one, as they are set for the server."


def is_demo() -> bool:
    return os.environ.get("WAYPOST_DEMO") == "1"


def _named_folder() -> Path:
    return Path(os.environ.get("WAYPOST_DATA") or "~/.waypost").expanduser().resolve()


def insist_on_installation() -> None:
    """Refuse to go on where loading the settings would make a new installation."""
    folder = _named_folder() / ("demo" if is_demo() else "")
    stand_ins = {"waypost.sqlite3": "DATABASE_URL", "secret_key": "WAYPOST_SECRET_KEY"}
    for name, variable in stand_ins.items():
        if not (os.environ.get(variable) or (folder / name).exists()):
            raise Refusal(f"There is no installation in {folder}: it has no {name}. {NAME_IT}")


def open_data_folder() -> Path:
    folder = _named_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if is_demo():
        folder /= "demo"
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def read_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        with FileLock(folder / "secret_key.lock"):
            if not path.exists():
                write_secret_key(folder, secrets.token_urlsafe(50))
    return path.read_text().strip()


def write_secret_key(folder: Path, key: str) -> None:
    draft = folder / "secret_key.new"
    draft.touch(mode=0o600)
    draft.write_text(key)
    draft.replace(folder / "secret_key")
