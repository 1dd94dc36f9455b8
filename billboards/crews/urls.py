from django.urls import include, path

from billboards.crews import views

crews = [
    path("worker.js", views.service_worker, name="worker"),
    path("<slug:token>/", views.page, name="page"),
    path("<slug:token>/jobs.json", views.jobs),
    path("<slug:token>/reports", views.reports),
    path("<slug:token>/artwork/<int:pk>.jpg", views.artwork, name="artwork"),
]

urlpatterns = [path("crew/", include((crews, "crew")))]
