import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from waypost.operations.request_bodies import measuring_bodies
from waypost.operations.web_process import end_with_supervisor

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "waypost.project.settings")
end_with_supervisor()
application = measuring_bodies(get_wsgi_application())
get_resolver().url_patterns  # noqa: B018  # imports the views now, not while the first visitor waits

from billboards.players import beacons  # noqa: E402  # its models need Django set up

beacons.resume()
gc.freeze()  # a full collection would otherwise walk every loaded module, with all requests stopped
