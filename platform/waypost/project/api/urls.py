from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from waypost.project.api import errors, system, trips
from waypost.project.api.media import (
    audience,
    creatives,
    inventory,
    invoices,
    playout,
    recommendations,
    sales,
)

RESOURCES = {
    "faces": inventory.Faces,
    "availability": inventory.Availability,
    "advertisers": sales.Advertisers,
    "plans": sales.Plans,
    "holds": sales.Holds,
    "contracts": sales.Contracts,
    "recommendations": recommendations.Recommendations,
    "creatives": creatives.Creatives,
    "audience-counts": audience.AudienceCounts,
    "conditions": audience.Conditions,
    "forecasts": audience.Forecasts,
    "positions": audience.Positions,
    "schedules": playout.Schedules,
    "plays": playout.Plays,
    "delivery": playout.Delivery,
    "invoices": invoices.Invoices,
    "trips": trips.Trips,
    "departures": trips.Departures,
    "clicks": trips.Clicks,
    "requests": trips.Requests,
    "imports": system.Imports,
    "jobs": system.Jobs,
    "models": system.Models,
}

router = SimpleRouter()
for prefix, resource in RESOURCES.items():
    router.register(prefix, resource, basename=prefix)

app_name = "api"
urlpatterns = [
    path("v1/", include(router.urls)),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    # The split view keeps its script out of the page, as the content security policy asks.
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    re_path(r"^v1/(?:[\s\S]*/)?$", errors.not_found, name="not_found"),
]
