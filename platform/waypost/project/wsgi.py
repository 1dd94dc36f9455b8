import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "waypost.project.settings")
application = get_wsgi_application()
get_resolver().url_patterns  # noqa: B018  # imports the views now, not while the first visitor waits
