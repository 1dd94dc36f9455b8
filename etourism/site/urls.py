from django.urls import path

from etourism.site import home, personal, previews, trip

urlpatterns = [
    path("", home.home, name="home"),
    path("trips/banner.jpg", trip.banner, name="banner"),
    path("trips/<int:trip_id>/", trip.trip_page, name="trip"),
    path("trips/<int:trip_id>/<str:size>.jpg", trip.picture, name="picture"),
    path("trips/<int:trip_id>/<slug:slug>/", trip.trip_page, name="trip"),
    path("requests/<slug:token>/", personal.follow_request, name="request"),
    path("you/", personal.saved, name="saved"),
    path("you/wishes/<int:trip_id>/", personal.wish, name="wish"),
    path("you/not-interested/<int:trip_id>/", personal.dismiss, name="dismiss"),
    path("you/preferences/", personal.preferences, name="preferences"),
    path("you/consent/", personal.consent, name="consent"),
    path("you/reset/", personal.reset, name="reset"),
    path("you/data.json", personal.download, name="download"),
    path("you/delete/", personal.erase, name="erase"),
    path("sitemap.xml", previews.sitemap, name="sitemap"),
    path("robots.txt", previews.robots),
]
