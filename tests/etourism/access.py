from tests.project.access_table import EVERYONE, ROLES, TRIPS

ADDRESSES = [
    (
        EVERYONE,
        EVERYONE,
        """robots.txt sitemap.xml requests/<slug:token>/ / trips/banner.jpg trips/<int:trip_id>/
        trips/<int:trip_id>/<str:size>.jpg trips/<int:trip_id>/<slug:slug>/ you/
        you/wishes/<int:trip_id>/ you/not-interested/<int:trip_id>/ you/preferences/ you/consent/
        you/reset/ you/data.json you/delete/ trips/<int:trip_id>/total.html
        bookings/<slug:token>/ bookings/<slug:token>/checkout/ bookings/<slug:token>/confirm/<slug:key>/
        bookings/<slug:token>/pay/ bookings/<slug:token>/date/ bookings/<slug:token>/cancel/
        bookings/<slug:token>/trip.ics bookings/<slug:token>/receipt.pdf
        bookings/<slug:token>/data.json bookings/<slug:token>/delete/
        bookings/<slug:token>/review/ tickets/<slug:reference>/ guide/<slug:token>/""",
    ),
    (ROLES, TRIPS, "admin/trips/requests/<int:request_id>/ admin/trips/traffic/ admin/trips/ranking/"),
    (ROLES, TRIPS, "admin/trips/calendar/ admin/trips/departures/<int:departure_id>/ admin/pick/trips/"),
    (ROLES, TRIPS, "admin/trips/translations/"),
    (TRIPS, TRIPS, "admin/trips/book/ admin/trips/pattern/"),
]

RECORDS = [
    (
        ROLES,
        TRIPS,
        """etourism.trip etourism.departure etourism.sitesettings etourism.triprequest etourism.booking
        etourism.review
        etourism.synonym etourism.failedsearch etourism.visitor etourism.servedlist etourism.click""",
    ),
]

API = {"trips": "trips departures clicks requests bookings reviews synonyms translations"}
