"""Acting as an advertiser, through the use cases or the pages."""

import re
from collections import defaultdict
from datetime import timedelta
from html import unescape

from django.contrib.messages import get_messages
from django.test import Client
from django.utils import timezone

from billboards.occupancy.models import Claim, Reservation
from ooh_market.contracts import holds, plans
from ooh_market.contracts.models import Contract
from tests.factories import day, make_advertiser, make_user
from waypost.core.models import Mail


def plan_for(face, first, last, advertiser=None, **terms):
    plan = plans.start_plan(advertiser or make_advertiser())
    plans.add_faces(plan, [face], day(first), None if last is None else day(last), **terms)
    return plan


def booked(face, first, last, advertiser=None, **terms):
    plan = plan_for(face, first, last, advertiser, waive_rules=True, **terms)
    holds.accept(plan, by=None, waive_rules=True)
    return plan


def run_out(contract, after=timedelta(seconds=-1)):
    moment = timezone.now() + after
    Contract.objects.filter(pk=contract.pk).update(hold_expires_at=moment)
    Reservation.objects.filter(flight__line__contract=contract).update(expires_at=moment)


def claimed_days(face):
    """As offsets from today."""
    return sorted(
        {(each - day(0)).days for each in Claim.objects.filter(face=face).values_list("day", flat=True)}
    )


def shopper(advertiser=None):
    client = Client()
    client.advertiser = advertiser or make_advertiser()
    client.force_login(make_user(client.advertiser))
    return client


def dates(first, last):
    return {"first": day(first), "last": day(last)}


def click_book(client, face, first, last, **fields):
    return client.post(f"/advertise/faces/{face.pk}/book/", dates(first, last) | fields)


def press(client, page, label, follow=False, **typed):
    """Press a page's button, which sends its form's hidden fields as a browser would."""
    [(form, button)] = [
        (form, button)
        for form in re.findall(r"<form.*?</form>", page.text, re.DOTALL)
        for button in re.findall(rf"<button[^>]*>{re.escape(label)}</button>", form)
    ]
    sent = defaultdict(list)
    for tag in [*re.findall(r'<input type="hidden"[^>]*>', form), button]:
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if "name" in attributes:
            sent[attributes["name"]].append(unescape(attributes.get("value", "")))
    action = re.search(r'formaction="([^"]*)"', button) or re.match(r'<form[^>]* action="([^"]*)"', form)
    return client.post(
        action[1] if action else page.wsgi_request.get_full_path(), sent | typed, follow=follow
    )


def start_step(client, contract, step, **fields):
    """Send a form of the contract's page in the admin."""
    address = f"/admin/deals/{contract.pk}/"
    version = client.get(address).context["summary"].version
    posted = {f"{step}-{name}": value for name, value in fields.items()}
    return client.post(address, posted | {"step": step, "version": version})


def take(client, contract, step, **fields):
    """The same, and confirm it if it asks."""
    answer = start_step(client, contract, step, **fields)
    return press(client, answer, "Confirm") if ">Confirm</button>" in answer.text else answer


def told(response):
    return " ".join(map(str, get_messages(response.wsgi_request)))


def link_mailed_to(address):
    mail = Mail.objects.to(address).first()
    link = next(word for word in mail.body.split() if word.startswith("http"))
    return "/" + link.split("/", 3)[3]
