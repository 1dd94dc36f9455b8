from io import BytesIO

from django.core.files.base import ContentFile
from PIL import Image

from billboards.creatives.library import create_creative
from billboards.players.tokens import add_player
from tests.billboards.support import sell


def address_for(face):
    return f"/player/{add_player(face)[1]}/"


def approved_picture(colour="teal", **fields):
    Image.new("RGB", (320, 180), colour).save(stored := BytesIO(), "PNG")
    return create_creative(ContentFile(stored.getvalue(), "picture.png"), status="approved", **fields)


def sell_with_picture(face, slots=1, **terms):
    flight = sell(face, slots, artwork=False, **terms)
    flight.creatives.add(approved_picture(owner=flight.owner))
    return flight
