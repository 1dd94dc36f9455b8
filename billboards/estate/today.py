from billboards.inventory.models import Face
from waypost.core.tiles import import_step

TILES = [import_step("faces", 100, Face)]
