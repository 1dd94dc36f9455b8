from tests.project.access_table import EVERYONE, ITS_PLAYER, OWNER, ROLES, SALES, TRAFFIC

ADDRESSES = [
    (EVERYONE, EVERYONE, "player/ player/code player/worker.js"),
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
        OWNER,
        "admin/pick/faces/ admin/pick/screens/ admin/pick/pedestrian-screens/ admin/pick/campaigns/",
    ),
    (TRAFFIC, TRAFFIC, "admin/audience/conditions/ admin/postings/<int:flight_id>/"),
    (
        ROLES,
        TRAFFIC,
        """admin/creatives/<int:pk>/file admin/postings/ admin/postings/<int:pk>/photo
        admin/audience/forecasts/ admin/audience/forecasts/<int:face_id>/ admin/audience/contexts/
        admin/inventory/photos/<int:pk>/ admin/inventory/map/ admin/occupancy/ admin/maintenance/
        admin/maintenance/<int:pk>/lift/ admin/players/ admin/players/<int:face_id>/
        admin/players/revoke/<int:player_id>/ admin/schedules/ admin/schedules/<int:face_id>/
        admin/schedules/pins/<int:pin_id>/remove/ admin/urgent/ admin/urgent/preview/
        admin/urgent/<int:message_id>/end/ admin/roadside/now/ admin/roadside/networks/new/
        admin/roadside/networks/<int:pk>/ admin/roadside/now/feed/ admin/roadside/replay/
        admin/roadside/comparison/""",
    ),
]

RECORDS = [
    (
        ROLES,
        TRAFFIC,
        """billboards.audiencecount billboards.condition billboards.creative billboards.dailydelivery
        billboards.play billboards.playsum billboards.setasideplay billboards.posting
        billboards.deliverypolicy billboards.facephoto
        billboards.face billboards.reservation billboards.flight
        billboards.player billboards.categoryban billboards.separationwaiver billboards.frequencycap
        billboards.trigger billboards.houseplacement billboards.owedplays billboards.network
        billboards.tracefile billboards.place billboards.preference billboards.fleet
        billboards.soldface""",
    ),
    (ROLES, SALES, "billboards.rate"),
]

API = {
    "inventory": "faces face-photos availability",
    "audience": "audience-counts conditions forecasts",
    "positions": "positions",
    "playout": "schedules plays delivery",
}
