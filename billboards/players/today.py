from billboards.inventory.models import Face
from billboards.players.health import silent_screens
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Silent screens",
        330,
        icon="wifi-off",
        records=lambda _: silent_screens(),
        load=lambda ids: Face.objects.filter(pk__in=ids),
        item=lambda face: (face, at("screen_players", face.pk)),
        page=at("screen_health"),
    )
]
