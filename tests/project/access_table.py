"""Who may do what. Every address is here, as (who may read, who may write): routes."""

ROLES = {"owner", "sales", "traffic", "finance", "trips", "read_only"}
ADVERTISERS = {"advertiser", "rival"}
SIGNED_IN = ROLES | ADVERTISERS | {"traveller"}
EVERYONE = SIGNED_IN | {"stranger", "player"}
OWNER = {"owner"}
SALES, TRAFFIC, FINANCE, TRIPS = ({"owner", role} for role in ("sales", "traffic", "finance", "trips"))
ITS_ADVERTISER = {"advertiser"}  # the records in these addresses are all that advertiser's
ITS_PLAYER = {"player"}  # everyone else guesses the token

ADDRESSES = [
    (
        EVERYONE,
        EVERYONE,
        """healthz logo robots.txt sitemap.xml api/schema/ api/docs/ api/^v1/(?:[\\s\\S]*/)?$
        setup/<str:token>/ go/<slug:token>/ requests/<slug:token>/
        / trips/banner.jpg trips/<int:trip_id>/ trips/<int:trip_id>/<str:size>.jpg
        trips/<int:trip_id>/<slug:slug>/
        you/ you/wishes/<int:trip_id>/ you/not-interested/<int:trip_id>/ you/preferences/ you/consent/
        you/reset/ you/data.json you/delete/
        advertise/ advertise/sign-up/ advertise/join/<slug:token>/ advertise/faces/<int:face_id>/picture
        advertise/proposals/<slug:token>/ advertise/proposals/<slug:token>.pdf
        player/ player/code player/worker.js""",
    ),
    (SIGNED_IN, SIGNED_IN, "accounts/home/"),
    (
        ADVERTISERS,
        ADVERTISERS,
        """advertise/account/ advertise/account/address/ advertise/account/invitations/
        advertise/faces/ advertise/faces/<int:face_id>/ advertise/faces/<int:face_id>/add/
        advertise/faces/<int:face_id>/book/ advertise/networks/ advertise/networks/add/ advertise/plan/
        advertise/contracts/ advertise/invoices/ advertise/recommended/ advertise/plan-for-me/
        advertise/plan-for-me/use/""",
    ),
    (
        ITS_ADVERTISER,
        ITS_ADVERTISER,
        """advertise/account/invitations/<int:pk>/withdraw/ advertise/account/users/<int:pk>/remove/
        advertise/contracts/<int:pk>/artwork/ advertise/contracts/<int:pk>/artwork/<int:earlier>/
        advertise/artwork/<int:pk>/file advertise/artwork/<int:pk>/withdraw/
        advertise/artwork/<int:pk>/targeting/ advertise/contracts/<int:pk>/delivery/
        advertise/postings/<int:pk>/photo advertise/invoices/<int:pk>.pdf
        advertise/plan/lines/<int:line_id>/remove/ advertise/plan/lines/<int:line_id>/swap/
        advertise/contracts/<int:contract_id>/ advertise/contracts/<int:contract_id>.pdf
        advertise/contracts/<int:contract_id>/hold/ advertise/contracts/<int:contract_id>/request/
        advertise/contracts/<int:contract_id>/renew-hold/ advertise/contracts/<int:contract_id>/release/
        advertise/contracts/<int:contract_id>/add-more/ advertise/contracts/<int:contract_id>/rename/
        advertise/contracts/<int:contract_id>/discard/ advertise/contracts/<int:contract_id>/renew/
        advertise/contracts/<int:contract_id>/change/ advertise/contracts/<int:contract_id>/share/""",
    ),
    (
        ITS_PLAYER,
        ITS_PLAYER,
        """player/<slug:token>/ player/<slug:token>/playlist.json player/<slug:token>/vast.xml
        player/<slug:token>/playlist.smil player/<slug:token>/plays player/<slug:token>/logs/<str:name>
        player/<slug:token>/leases/<str:lease>/impression player/<slug:token>/leases/<str:lease>/error
        player/<slug:token>/media/<int:creative_id>.<slug:extension>
        player/<slug:token>/messages/<int:message_id>.png player/<slug:token>/blank.png""",
    ),
    (
        ROLES,
        ROLES,
        """admin/ admin/search/ admin/password_change/ admin/password_change/done/
        admin/jsi18n/""",
    ),
    (OWNER, OWNER, "admin/settings/ admin/settings/go-live/"),
    (
        ROLES,
        OWNER,
        """admin/find/ admin/pictures/<path:name> admin/files/ admin/models/ admin/models/<slug:name>/
        admin/pick/faces/ admin/pick/screens/ admin/pick/pedestrian-screens/ admin/pick/campaigns/
        admin/pick/advertisers/ admin/pick/parties/ admin/pick/ledger-faces/""",
    ),
    (
        ROLES,
        SALES,
        """admin/advertisers/<int:pk>/ admin/deals/<int:pk>/ admin/deals/<int:pk>.pdf
        admin/sales/likely-buyers/ admin/sales/recommendations/""",
    ),
    (
        TRAFFIC,
        TRAFFIC,
        "admin/artwork/<int:pk>/review/ admin/audience/conditions/ admin/postings/<int:flight_id>/",
    ),
    (
        ROLES,
        TRAFFIC,
        """admin/artwork/ admin/artwork/contract/<int:pk>/ admin/pacing/ admin/delivery/<int:pk>/
        admin/creatives/<int:pk>/file admin/postings/ admin/postings/<int:pk>/photo
        admin/audience/forecasts/ admin/audience/forecasts/<int:face_id>/ admin/audience/contexts/
        admin/inventory/photos/<int:pk>/ admin/reservations/<int:pk>/holder/
        admin/inventory/map/ admin/occupancy/ admin/maintenance/ admin/maintenance/<int:pk>/lift/
        admin/players/ admin/players/<int:face_id>/ admin/players/revoke/<int:player_id>/ admin/schedules/
        admin/schedules/<int:face_id>/ admin/schedules/pins/<int:pin_id>/remove/ admin/urgent/
        admin/urgent/preview/
        admin/urgent/<int:message_id>/end/ admin/roadside/now/ admin/roadside/networks/new/
        admin/roadside/networks/<int:pk>/ admin/roadside/now/feed/ admin/roadside/replay/
        admin/roadside/comparison/""",
    ),
    (ROLES, FINANCE, "admin/ledger/ admin/trial-balance/"),
    (ROLES, FINANCE, "admin/billing/ admin/invoices/<int:pk>.pdf"),
    (
        ROLES,
        TRIPS,
        "admin/promotions/ admin/trips/requests/<int:request_id>/ admin/trips/traffic/ admin/trips/ranking/",
    ),
    (ROLES, OWNER, "admin/files/templates/<slug:kind>.<slug:file_format> admin/files/bad-rows/<int:pk>/"),
]

# The list, add, change, history and delete pages of each kind of record.
RECORDS = [
    (OWNER, OWNER, "accounts.user auditlog.logentry core.mail project.apikey"),
    (ROLES, OWNER, "jobs.job jobs.modelversion"),
    (ROLES, ROLES, "files.upload"),  # its form offers each role the kinds that it may change
    (
        ROLES,
        SALES,
        """ooh_market.advertiser ooh_market.contract ooh_market.contractline ooh_market.season
        ooh_market.discount""",
    ),
    (ROLES, FINANCE, "ooh_market.invoice ooh_market.makegood ooh_market.payment ooh_market.invoicesettings"),
    (
        ROLES,
        TRAFFIC,
        """billboards.audiencecount billboards.condition billboards.creative billboards.dailydelivery
        billboards.play billboards.playsum billboards.setasideplay
        billboards.posting billboards.deliverypolicy billboards.face
        billboards.reservation billboards.flight billboards.player billboards.categoryban
        billboards.separationwaiver billboards.frequencycap billboards.trigger billboards.houseplacement
        billboards.owedplays billboards.network billboards.tracefile billboards.place billboards.preference
        billboards.fleet billboards.soldface""",
    ),
    (
        ROLES,
        TRIPS,
        """etourism.trip etourism.departure etourism.sitesettings etourism.triprequest etourism.failedsearch
        etourism.visitor etourism.servedlist etourism.click""",
    ),
]

# The API answers keys alone, whoever is signed in. Each resource's scope:
API = {
    "inventory": "faces availability",
    "sales": "advertisers plans holds contracts recommendations",
    "artwork": "creatives",
    "audience": "audience-counts conditions forecasts",
    "positions": "positions",
    "playout": "schedules plays delivery",
    "billing": "invoices",
    "trips": "trips departures clicks requests",
    "imports": "imports",
    "jobs": "jobs models",
}

# Sign-in and its kin are allauth's. The admin's are Django's, and lead only to the pages above.
LIBRARIES = (
    "accounts/",
    "admin/login/",
    "admin/logout/",
    "admin/autocomplete/",
    "admin/r/",
    "admin/^(?P<app_label>",
    "admin/(?P<url>",
)
