"""The product's settings on a throw-away data folder, which training subprocesses inherit."""

import atexit
import os
import shutil
import tempfile

# Each pytest process makes its own; the processes that it starts keep it.
_owner = os.environ.get("PYTEST_XDIST_WORKER", "main")
if os.environ.get("WAYPOST_TEST_OWNER") != _owner:
    for _name in ("DATABASE_URL", "REDIS_URL", "WAYPOST_DEMO", "WAYPOST_PUBLIC_ADDRESS", "WAYPOST_STORAGE"):
        os.environ.pop(_name, None)
    os.environ["WAYPOST_TEST_OWNER"] = _owner
    os.environ["WAYPOST_DATA"] = tempfile.mkdtemp(prefix="waypost-test-")
    os.environ["WAYPOST_MAP_TILES"] = ""
    os.environ["WAYPOST_WEATHER_ADDRESS"] = ""
    os.environ["WAYPOST_STRIPE_TEST_MODE"] = "1"
    os.environ["WAYPOST_STRIPE_ADDRESS"] = ""  # nowhere, until the `stripe` fixture names its stand-in
    atexit.register(shutil.rmtree, os.environ["WAYPOST_DATA"], ignore_errors=True)
    if _server := os.environ.get("WAYPOST_TEST_POSTGRES"):
        os.environ["DATABASE_URL"] = f"{_server}/waypost_test_{os.getpid()}"
os.environ.setdefault("OMP_NUM_THREADS", "1")

from waypost.project.settings import *  # noqa: E402, F403
from waypost.project.settings import DATABASES  # noqa: E402

# Tables are made from the models, as in a new installation. The upgrade tests run the migrations.
DATABASES["default"]["TEST"] = {"NAME": str(DATABASES["default"]["NAME"]), "MIGRATE": False}
DATABASES["default"]["CONN_MAX_AGE"] = 0
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):  # this data need not outlive a power cut
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every new test client would index all the static files
