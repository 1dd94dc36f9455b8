"""Reps, an agency, its briefs, and proposals at each stage. Also an amendment and a waiting list."""

from datetime import timedelta
from decimal import Decimal

from django.core.files.base import ContentFile
from django.db.models.functions import Mod

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.briefs import answering
from ooh_market.briefs.models import AvailsLayout, Brief
from ooh_market.contracts import face_changes
from ooh_market.contracts.models import Contract, Terms
from ooh_market.orders import signing
from ooh_market.pricing.rules import sold_for
from ooh_market.waiting.offers import wait_for
from waypost.demo.context import Demo
from waypost.demo.posters import jpeg, on_the_street, poster

ORDER = 27
AGENCY = "Fogline Outdoor Planning"
REPS = {"Local desk": 5, "National desk": 3}
CAMPAIGNS = ["Spring launch", "Store opening", "Summer menu", "Season tickets", "Late hours", "Open day"]
CONDITIONS = """These conditions are an example. Write your own under Contracts, Terms.
Artwork is due by the deadline for each face. Late artwork does not move the dates.
We may refuse artwork that the law or a site's lease does not allow."""
LAYOUT = "Vendor Unit # = face\nMarket = area\nLocation = location\n4 Week Net = net_rate"


def seed(demo: Demo) -> None:
    random = demo.random("proposals")
    reps = [Rep.objects.create(name=name, commission_percent=percent) for name, percent in REPS.items()]
    for number, rep in enumerate(reps):
        Advertiser.objects.alias(desk=Mod("pk", len(reps))).filter(desk=number).update(rep=rep)
        Contract.objects.filter(advertiser__rep=rep).update(rep=rep)
    terms = {"notice_days": 28, "cancellation_percent": Decimal(50), "wording": CONDITIONS}
    Terms.objects.create(name="Standard terms", is_default=True, **terms)
    agency = Advertiser.objects.create(name=AGENCY, is_agency=True, commission_percent=15, payment_days=60)
    for desk in ("buyer", "artwork", "accounts"):
        flags = {"is_buyer": False, f"is_{desk}": True}
        agency.contacts.create(name=f"{desk.title()}'s desk", email=f"{desk}@fogline.example.com", **flags)
    AvailsLayout.objects.create(name=AGENCY, agency=agency, columns=LAYOUT)

    first = demo.today + timedelta(days=63 - demo.today.weekday())
    last = first + timedelta(days=27)
    for_sale = list(Face.objects.mapped().exclude(rate=None))
    free = sold_for(free_faces(for_sale, first, last), first, last)
    faces = [free[index] for index in random.permutation(len(free))]
    clients = Advertiser.objects.filter(is_agency=False, status=Advertiser.Status.APPROVED).exclude(
        latitude=None
    )
    briefs = []
    for client, name in zip(clients.order_by("-pk"), CAMPAIGNS * demo.scale, strict=False):
        client.agency = agency
        client.save()
        brief = Brief(
            advertiser=client, name=name, first=first, last=last, budget=Decimal(20_000), within_km=3
        )
        brief.places = f"{client.name}, {client.latitude}, {client.longitude}"
        answering.fill_in(brief, None)
        brief.save()
        briefs.append(brief)
    signed, lost, changed, *_ = [
        answering.propose(each, [faces.pop(), faces.pop()], by=None) for each in briefs[:-2]
    ]
    for line in signed.lines.all():
        for caption in ("The approach", "Close up"):
            view = on_the_street(poster((720, 240), "Your ad here", line.face.code, random), random)
            line.face.photos.create(photo=ContentFile(jpeg(view), f"{line.face.pk}.jpg"), caption=caption)
    signing.sign(signed, 1, signer="The demo's buyer", email="buyer@fogline.example.com", po="FOG-2210")
    face_changes.add(signed, [faces.pop()], first, last, by=None)
    signing.decline(lost, 1, "price", "It is more than the client had in mind.")
    signing.ask_for_changes(changed, 1, "Could it start a week later?")
    if poster_line := Contract.objects.get(pk=signed.pk).lines.filter(face__kind=Face.Kind.STATIC).first():
        wait_for(lost.advertiser, poster_line.face, first, last, agency, by=None)
