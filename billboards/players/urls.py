from django.urls import URLPattern, URLResolver, include, path

from billboards.players import views

PREFIX = "player/"
FREQUENT = (views.poll, views.browser_log)

one_player = [
    path("playlist.json", views.poll, name="poll"),
    path("", views.player_page, name="page"),
    path("vast.xml", views.vast, name="vast"),
    path("playlist.smil", views.smil, name="smil"),
    path("plays", views.browser_log, name="plays"),
    path("logs/<str:name>", views.smil_log),
    path("leases/<str:lease>/impression", views.impression),
    path("leases/<str:lease>/error", views.error),
    path("media/<int:creative_id>.<slug:extension>", views.media),
    path("messages/<int:message_id>.png", views.picture),
    path("blank.png", views.picture),
]
players: list[URLPattern | URLResolver] = [
    path("", views.pairing_page, name="pairing"),
    path("code", views.pairing_code),
    path("worker.js", views.service_worker),
    path("<slug:token>/", include(one_player)),
]

urlpatterns = [path(PREFIX, include((players, "player")))]
