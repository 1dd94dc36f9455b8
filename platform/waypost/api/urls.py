from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from waypost.api import errors
from waypost.api.base import router
from waypost.core.discovery import discover

discover("api")

app_name = "api"
urlpatterns = [
    path("v1/", include(router.urls)),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    # The split view keeps its script out of the page, as the content security policy asks.
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    re_path(r"^v1/(?:[\s\S]*/)?$", errors.not_found, name="not_found"),
]
