from tests.project.access_table import EVERYONE, ROLES, TRIPS

ADDRESSES = [
    (
        EVERYONE,
        EVERYONE,
        """robots.txt sitemap.xml requests/<slug:token>/ / trips/banner.jpg trips/<int:trip_id>/
        trips/<int:trip_id>/<str:size>.jpg trips/<int:trip_id>/<slug:slug>/ you/
        you/wishes/<int:trip_id>/ you/not-interested/<int:trip_id>/ you/preferences/ you/consent/
        you/reset/ you/data.json you/delete/""",
    ),
    (ROLES, TRIPS, "admin/trips/requests/<int:request_id>/ admin/trips/traffic/ admin/trips/ranking/"),
]

RECORDS = [
    (
        ROLES,
        TRIPS,
        """etourism.trip etourism.departure etourism.sitesettings etourism.triprequest etourism.synonym
        etourism.failedsearch etourism.visitor etourism.servedlist etourism.click""",
    ),
]

API = {"trips": "trips departures clicks requests synonyms"}
