"""House content, and artwork for the contracts of the last two months and the next weeks."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from io import BytesIO

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from PIL import Image

from billboards.creatives.fit import shape_of
from billboards.creatives.models import Creative
from billboards.inventory.models import Change, Face
from billboards.occupancy.models import Flight
from ooh_market.artwork.models import Artwork
from ooh_market.contracts.models import Contract, ContractLine
from waypost.demo import posters
from waypost.demo.context import Demo

ORDER = 30
PRINT_PROOF_PIXELS = 900
DAYS_AHEAD, PRINT_FILES = 14, 3
Size = tuple[int, int]

HOUSE = ("Your name in lights", "See the city, book a trip", "Good to see you, San Francisco")
# Industry: the interests that it appeals to, the profit of a sale in dollars, and headlines.
PITCHES = {
    "Restaurants": (["food", "nightlife"], 9, ["Come hungry. Leave happy.", "Your table is ready"]),
    "Coffee": (["coffee", "food"], 3, ["Mornings, sorted", "Fresh before the fog lifts"]),
    "Fitness": (["fitness", "health"], 14, ["Stronger by spring", "Your first class is on us"]),
    "Health": (["health"], 18, ["Seen today, not next month", "Care around the corner"]),
    "Retail": (["shopping"], 8, ["New season, now in store", "Find your next favorite"]),
    "Real estate": (["home", "finance"], 24, ["Wake up to that view", "Keys in hand by June"]),
    "Automotive": (["cars"], 22, ["Ready for every hill", "Take the long way home"]),
    "Entertainment": (["nightlife", "culture"], 7, ["Tonight, live on stage", "Be there when it opens"]),
    "Finance": (["finance"], 16, ["Money, minus the worry", "Plan for the good stuff"]),
    "Software": (["technology"], 20, ["Ship it before lunch", "Answers, not dashboards"]),
    "Legal": (["cars", "finance"], 25, ["On your side since day one", "Talk to us first"]),
    "Travel": (["travel", "culture"], 12, ["The bay is calling", "Stay one more night"]),
}


def go_live(demo: Demo) -> date:
    """The demo's operator moved in on the first of the month, two months before this one."""
    return (demo.today.replace(day=1) - timedelta(days=45)).replace(day=1)


def seed(demo: Demo) -> None:
    random = demo.random("house content")
    sizes = sorted({_size(face) for face in Face.objects.screens()})
    house = [
        Creative(
            code=f"HOUSE-{number}-{size[0]}",
            name=headline,
            is_house=True,
            status=Creative.Status.APPROVED,
            **still(size, headline, "Waypost Demo", random),
        )
        for number, headline in enumerate(HOUSE, 1)
        for size in sizes
    ]
    Creative.objects.bulk_create(house)


def seed_history(demo: Demo) -> None:
    random = demo.random("artwork")
    lines = ContractLine.objects.filter(
        contract__status=Contract.Status.BOOKED,
        end__gte=go_live(demo),
        start__lte=demo.today + timedelta(days=DAYS_AHEAD),
    ).select_related("face", "contract__advertiser")
    wanted: dict[tuple[Contract, Size], list[ContractLine]] = defaultdict(list)
    for line in lines:
        if line.face.is_digital or (line.end or date.max) >= demo.today:
            wanted[line.contract, _size(line.face)].append(line)

    designs: dict[tuple[object, Size], dict[str, object]] = {}
    made = []
    for (contract, size), its_lines in wanted.items():
        advertiser = contract.advertiser
        luck = random.random() if its_lines[0].start > demo.today else 1
        if luck < 0.2 or advertiser.industry not in PITCHES:
            continue  # still missing
        attributes, profit, headlines = PITCHES[advertiser.industry]
        # At a larger scale an industry shares its pictures, or drawing them would take minutes.
        key = (advertiser.pk if demo.scale == 1 else advertiser.industry, size)
        if key not in designs:
            headline = headlines[advertiser.pk % len(headlines)]
            look = demo.random(f"look of {advertiser.name}")
            designs[key] = {"name": headline} | still(size, headline, advertiser.name, look)
        creative = Creative(
            code=f"{contract.reference}-{size[0]}x{size[1]}",
            owner=advertiser.owner_key,
            category=advertiser.industry,
            attributes=attributes,
            profit=Decimal(round(profit * random.lognormal(0, 0.25))) or 1,
            status=Creative.Status.PENDING if luck < 0.45 else Creative.Status.APPROVED,
            **designs[key],
        )
        made.append((creative, contract, its_lines))

    with transaction.atomic():
        Creative.objects.bulk_create([creative for creative, _, _ in made])
        Artwork.objects.bulk_create(
            Artwork(contract=contract, creative=creative) for creative, contract, _ in made
        )
        Flight.creatives.through.objects.bulk_create(
            Flight.creatives.through(flight_id=line.flight_id, creative=creative)
            for creative, _, its_lines in made
            for line in its_lines
        )
        Face.objects.screens().touch(Change.PLAYOUT)
    to_print = [each for each in made if not each[2][0].face.is_digital]
    for creative, contract, its_lines in to_print[-PRINT_FILES:]:
        _send_for_print(creative, contract, its_lines[0].face)


def _send_for_print(creative: Creative, contract: Contract, face: Face) -> None:
    pdf = BytesIO()
    with creative.file.open() as file, Image.open(file) as picture:
        picture.save(pdf, "PDF")
    name = f"{creative.code}.pdf"
    note = f"For {face.code}. It is a sample, and too coarse to print."
    contract.print_files.create(name=name, note=note, file=ContentFile(pdf.getvalue(), name))


def _size(face: Face) -> Size:
    if face.pixel_width and face.pixel_height:
        return face.pixel_width, face.pixel_height
    shape = shape_of(face) or 2
    return round(PRINT_PROOF_PIXELS * min(shape, 1)), round(PRINT_PROOF_PIXELS / max(shape, 1))


def still(size: Size, headline: str, signature: str, random: np.random.Generator) -> dict[str, object]:
    content = ContentFile(posters.jpeg(posters.poster(size, headline, signature, random)))
    name = default_storage.save(f"creatives/demo-{random.bytes(8).hex()}.jpg", content)
    return {"file": name, "content_type": "image/jpeg", "width": size[0], "height": size[1]}
