from django.contrib import admin
from django.urls import include, path

from waypost.core.discovery import discover
from waypost.project import views

discover("admin")

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("admin/", admin.site.urls),
    path("accounts/home/", views.after_sign_in, name="after_sign_in"),
    path("accounts/", include("allauth.urls")),
    path("advertise/", include("ooh_market.urls")),
    path("", include("billboards.urls")),
    path("", include("etourism.urls")),
]
