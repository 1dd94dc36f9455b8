from django.urls import path

from etourism.site import booking, checkout, guide, home, personal, previews, trip

urlpatterns = [
    path("", home.home, name="home"),
    path("trips/banner.jpg", trip.banner, name="banner"),
    path("trips/<int:trip_id>/", trip.trip_page, name="trip"),
    path("trips/<int:trip_id>/<str:size>.jpg", trip.picture, name="picture"),
    path("trips/<int:trip_id>/<slug:slug>/", trip.trip_page, name="trip"),
    path("trips/<int:trip_id>/total.html", trip.running_total, name="total"),
    path("requests/<slug:token>/", booking.private_page, name="request"),
    path("bookings/<slug:token>/", booking.private_page, name="booking"),
    path("bookings/<slug:token>/checkout/", checkout.checkout_page, name="checkout"),
    path("bookings/<slug:token>/confirm/<slug:key>/", checkout.confirm_email, name="confirm_email"),
    path("bookings/<slug:token>/pay/", booking.pay, name="pay"),
    path("bookings/<slug:token>/date/", booking.change_date, name="change_date"),
    path("bookings/<slug:token>/cancel/", booking.cancel, name="cancel"),
    path("bookings/<slug:token>/trip.ics", booking.calendar, name="calendar"),
    path("bookings/<slug:token>/receipt.pdf", booking.receipt, name="receipt"),
    path("tickets/<slug:reference>/", guide.scan_ticket, name="scan_ticket"),
    path("guide/<slug:token>/", guide.manifest, name="manifest"),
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
