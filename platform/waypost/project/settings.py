"""Safe with no configuration. docs/settings.md lists the environment variables."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from waypost.core.data_folder import is_demo, open_data_folder, read_secret_key

django_stubs_ext.monkeypatch()  # lets annotations subscript Django's generic classes
env = environ.Env()

DEMO = is_demo()
DATA_FOLDER = open_data_folder()
SECRET_KEY = env.str("WAYPOST_SECRET_KEY", "") or read_secret_key(DATA_FOLDER)
DEBUG = env.bool("WAYPOST_DEBUG", False)

# --- Addresses

LOCAL_ADDRESS = env.str("WAYPOST_LOCAL_ADDRESS", "http://127.0.0.1:8000")
PUBLIC_ADDRESS = env.str("WAYPOST_PUBLIC_ADDRESS", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("WAYPOST_HOSTS", default=[])]
if PUBLIC_ADDRESS:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_ADDRESS).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_ADDRESS]
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("WAYPOST_PROXIES", 1 if PUBLIC_ADDRESS.startswith("https:") else 0)
if PUBLIC_ADDRESS.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

WEB_PROCESSES = env.int("WAYPOST_WEB_PROCESSES", 1)  # `serve` tells those that it starts

ROOT_URLCONF = "waypost.project.urls"
MAP_TILES = env.str("WAYPOST_MAP_TILES", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
MAP_ATTRIBUTION = env.str("WAYPOST_MAP_ATTRIBUTION", "© OpenStreetMap contributors")
MAP_STREETS = env.str("WAYPOST_MAP_STREETS", "/static/demo/streets.json" if DEMO else "")
WEATHER_ADDRESS = env.str("WAYPOST_WEATHER_ADDRESS", "" if DEMO else "https://api.met.no").rstrip("/")
STRIPE_ADDRESS = env.str("WAYPOST_STRIPE_ADDRESS", "" if DEMO else "https://api.stripe.com")
STRIPE_TEST_MODE = env.bool("WAYPOST_STRIPE_TEST_MODE", False)
STRIPE_CHECKOUT = env.str("WAYPOST_STRIPE_CHECKOUT", "https://checkout.stripe.com").rstrip("/")

# --- Apps

INSTALLED_APPS = [
    "waypost.project",
    "waypost.operations",
    "waypost.demo",
    "waypost.promotions",
    "ooh_market",
    "billboards",
    "etourism",
    "waypost.console",
    "waypost.cards",
    "waypost.ledger",
    "waypost.files",
    "waypost.jobs",
    "waypost.api",
    "waypost.accounts",
    "waypost.core",
    "unfold.apps.BasicAppConfig",
    "waypost.project.apps.ConsoleConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "auditlog",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "waypost.core.middleware.content_security_policy",
    "billboards.players.middleware.short_way_for_screens",
    "billboards.players.middleware.leave_threads_for_screens",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "etourism.site.languages.language_by_prefix",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "waypost.core.middleware.installation_context",
    "waypost.project.sides.OnlySidesThatAreOn",
    "waypost.core.submissions.OnceOnly",
]

# --- Storage. The demo never touches the servers that hold real data.

DATABASE_URL = "" if DEMO else env.str("DATABASE_URL", "")
REDIS_URL = "" if DEMO else env.str("REDIS_URL", "")

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(DATABASE_URL)
    if DATABASE_URL
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "waypost.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A writer queues at BEGIN; with Django's default it would fail on upgrading its lock.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
    }
# At most, in each web process. Polls must find one while others wait for SQLite's one writer.
WEB_THREADS = 160 if DATABASES["default"]["ENGINE"].endswith("sqlite3") else 20
WEB_THREADS_FOR_PAGES = 64  # so many are in use only while a writer holds SQLite
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {
    # Shared by all processes. In the database, so that pages go on working while Redis is down.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "core_cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    },
    # Whatever a process can rebuild. Put what it depends on in the key.
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 20_000}},
}

MEDIA_ROOT = DATA_FOLDER / "files"  # never served as a folder: a view checks who may have each file
MEDIA_URL = "/admin/pictures/"  # where the admin's forms look for their previews
STORAGES = {
    "default": env.json("WAYPOST_STORAGE", {"BACKEND": "django.core.files.storage.FileSystemStorage"})
    if not DEMO
    else {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "waypost.core.static_files.Storage"},
}
# By default django-storages would let one face's photo.jpg replace another's.
AWS_S3_FILE_OVERWRITE = GS_FILE_OVERWRITE = False

CELERY = {
    "broker_url": REDIS_URL or "memory://localhost/",
    "broker_transport_options": {"polling_interval": 1 if REDIS_URL else 0.05},
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "task_ignore_result": True,  # the job's row is the record
    "worker_enable_remote_control": False,
    "worker_prefetch_multiplier": 1 if REDIS_URL else 0,
}

# --- Pages

_package = Path(__file__).resolve().parent
_checkout = _package.parents[2]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package, where APP_DIRS finds them.
        "DIRS": [_checkout / "templates"] if (_checkout / "manage.py").exists() else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "waypost.core.middleware.template_context",
                "etourism.site.languages.switcher",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.templatetags.i18n",
                "lucide.templatetags.lucide",
                "waypost.core.templatetags.waypost",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [("leaflet", str(distribution("django-leaflet").locate_file("leaflet/static/leaflet")))]
WHITENOISE_USE_FINDERS = True  # served from the packages, with no collectstatic step
WHITENOISE_MAX_AGE = 600

LANGUAGE_CODE = env.str("WAYPOST_LANGUAGE", "en").lower().replace("_", "-")
# The operator's own words win. Ours lie beside no source, or makemessages would write into them.
LOCALE_PATHS = [DATA_FOLDER / "locale", _package / "phrasebooks/shipped"]
TIME_ZONE = "UTC"  # pages use the installation's zone, and screens their own

UNFOLD = {
    "SITE_TITLE": "Waypost",
    "SITE_HEADER": "Waypost",
    "SITE_SYMBOL": "signpost",
    "THEME": "light",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/waypost/icon.svg"}],
    "ENVIRONMENT": ["Demo data", "warning"] if DEMO else None,
    "STYLES": ["/static/waypost/console.css"],
    "GLOBAL_CALLBACK": "waypost.console.navigation.entry_tabs",
    "SIDEBAR": {"navigation": "waypost.console.navigation.sidebar"},
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": "/accounts/password/change/"},
            {"title": "Second factor", "link": "/accounts/2fa/"},
        ]
    },
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#0d9488",
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#0b3b38",
            "950": "#042f2e",
        }
    },
}

# --- API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["waypost.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["waypost.api.access.HasScope"],
    "DEFAULT_THROTTLE_CLASSES": ["waypost.api.access.RateLimit"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["waypost.api.filters.FilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "waypost.api.schema.Schema",
    "EXCEPTION_HANDLER": "waypost.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Waypost",
    "DESCRIPTION": "An owner makes keys in the admin, under System. Send one as `Authorization: Bearer KEY`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # choices stay inline: many fields are called `status` or `kind`
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/waypost/icon.svg",
}

# --- Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "after_sign_in"
ACCOUNT_LOGOUT_REDIRECT_URL = "trips:home"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "optional"  # the portal asks for it; a traveller's account needs none
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True  # which takes a new colleague to the admin
ACCOUNT_SESSION_REMEMBER = True
MFA_TOTP_ISSUER = "Waypost"
EMAIL_BACKEND = "waypost.core.mail.OutboxBackend"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": "waypost.operations.logs.Redacting"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": env.str("WAYPOST_LOG_LEVEL", "WARNING")},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
