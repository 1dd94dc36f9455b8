"""A rate card that has been uploaded, and waits for answers to its questions."""

from django.core.files.base import ContentFile

from waypost.demo.context import Demo
from waypost.files import uploads

ORDER = 99

RATE_CARD = """Panel ID,Location,Product type,Lat,Long,Size,Price
OAK-1,I-880 at High Street,Bulletin,37.7668,-122.2206,14' x 48',"$3,400"
OAK-2,I-580 at Grand Avenue,Digital Bulletin,37.8112,-122.2487,14' x 48',"$2,100"
OAK-3,Broadway at 12th Street,Totem,37.8033,-122.2718,6' x 4',$450
"""


def seed_history(demo: Demo) -> None:
    if not uploads.waiting().exists():
        uploads.receive("faces", ContentFile(RATE_CARD.encode(), "oakland-rate-card.csv"), by=None)
