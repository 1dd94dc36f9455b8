from etourism.catalogue.models import Trip
from waypost.core.tiles import import_step

TILES = [import_step("trips", 200, Trip)]
