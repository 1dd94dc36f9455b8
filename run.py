#!/usr/bin/env python3
"""`python3 run.py [--port N]` installs Waypost and serves the demo. `python3 run.py test` runs the tests."""

# Old Pythons must get as far as the version check, so this file uses no newer syntax.
import hashlib
import os
import subprocess
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts" if os.name == "nt" else "bin", "python")
OLDEST, NEWEST = (3, 11), (3, 14)


def install(extras):
    # type: (str) -> None
    """Make .venv and install into it, unless it already holds these very requirements."""
    digest = hashlib.sha256(ROOT.encode())
    for name in ("requirements.txt", "pyproject.toml"):
        with open(os.path.join(ROOT, name), "rb") as file:
            digest.update(file.read())
    stamp = os.path.join(VENV, "installed-" + digest.hexdigest()[:16] + extras)
    if os.path.exists(stamp):
        return
    sys.stderr.write("Installing into .venv. The first time takes a few minutes.\n")
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit("Could not make .venv. On Debian and Ubuntu, install python3-venv.")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ROOT + extras]):
        sys.exit("Could not install Waypost's dependencies. pip's message is above.")
    open(stamp, "w").close()


def main(arguments):
    # type: (list[str]) -> None
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        sys.exit(
            "Waypost needs Python %d.%d to %d.%d; this is Python %d.%d."
            % (OLDEST + NEWEST + sys.version_info[:2])
        )
    if {"-h", "--help"} & set(arguments[:1]):
        print(__doc__)
        return
    os.chdir(ROOT)
    if arguments[:1] == ["test"]:
        install("[test]")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts compiles Waypost
        workers = min((os.cpu_count() or 1) + 1, 4)  # one more, since tests of players and workers often wait
        # In the order of tests/conftest.py, which puts the long files first.
        sharing = ["--numprocesses=%d" % workers, "--dist=loadfile", "--no-loadscope-reorder"]
        command = [PYTHON, "-m", "pytest"] + sharing + arguments[1:]
    else:
        install("")
        os.environ.setdefault("WAYPOST_DATA", os.path.join(ROOT, ".data"))
        command = [PYTHON, "manage.py", "serve", "--demo"] + arguments
    if os.name == "nt":  # where exec would hand the terminal back while the server runs
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
