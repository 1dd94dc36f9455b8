from django.contrib import admin
from django.urls import include, path

from waypost.cards.views import card_return, webhook
from waypost.console import first_run
from waypost.core.discovery import discover
from waypost.project import views
from waypost.promotions.views import scan

discover("admin")

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("logo", views.logo, name="logo"),
    path("setup/<str:token>/", first_run.create_owner, name="first_run"),
    path("admin/", admin.site.urls),
    path("accounts/home/", views.after_sign_in, name="after_sign_in"),
    path("accounts/", include("allauth.urls")),
    path("api/", include("waypost.api.urls")),
    path("cards/webhook/", webhook, name="card_webhook"),
    path("cards/return/<slug:token>/", card_return, name="card_return"),
    path("go/<slug:token>/", scan, name="scan"),
    path("advertise/", include("ooh_market.urls")),
    path("", include("billboards.urls")),
    path("", include("etourism.urls")),
]
