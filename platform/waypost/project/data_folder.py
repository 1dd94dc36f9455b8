"""The folder that holds an installation: its database, secret key, artwork and models."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def is_demo() -> bool:
    return os.environ.get("WAYPOST_DEMO") == "1"


def open_data_folder() -> Path:
    folder = Path(os.environ.get("WAYPOST_DATA") or "~/.waypost").expanduser().resolve()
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
