from django.conf.urls.i18n import i18n_patterns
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
    path("api/", include("waypost.api.urls")),
    path("cards/webhook/", webhook, name="card_webhook"),
    path("go/<slug:token>/", scan, name="scan"),
    path("advertise/", include("ooh_market.urls")),
    path("", include("billboards.urls")),
    # All that a traveller opens, again under the prefix of each other language.
    *i18n_patterns(
        path("", include("etourism.urls")),
        path("accounts/home/", views.after_sign_in, name="after_sign_in"),
        path("accounts/", include("allauth.urls")),
        path("cards/return/<slug:token>/", card_return, name="card_return"),
        prefix_default_language=False,
    ),
]
