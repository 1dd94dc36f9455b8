"""The same faces again, as a new contract at today's prices."""

from collections import defaultdict
from contextlib import suppress

from django.db import transaction

from billboards.occupancy.windows import DAY
from billboards.rules.models import FrequencyCap, Trigger
from ooh_market.contracts import holds, plans
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.prices import estimate
from ooh_market.pricing.rules import next_start
from waypost.accounts.models import User
from waypost.errors import Refusal


@transaction.atomic
def renew(contract: Contract, *, by: User | None, should_hold: bool = True) -> Contract:
    """Hold each face for as long again, from the day after it ends or as soon as it can start.

    If some cannot be had, the renewal stays a plan, whose page says which and offers others.
    """
    plans.lock_advertiser(contract.advertiser)
    lock(contract, Contract.Status.BOOKED)
    if contract.is_campaign:
        raise Refusal("An impression campaign is not renewed. Ask for an offer for the new dates.")
    if earlier := renewal_of(contract):
        return earlier
    kept = {name: getattr(contract, name) for name in ("billed_to", "commission_percent", "rep_id")}
    kept |= contract.billing_terms()
    renewal = plans.start_plan(contract.advertiser, contract.name, contract.agency, renews=contract, **kept)
    runs: dict[tuple[int, str], list[ContractLine]] = defaultdict(list)
    for line in lines_of(contract):
        runs[line.face_id, line.share].append(line)
    lines = []
    for run in runs.values():
        if (old := run[-1]).end and old.face.is_for_sale and not old.is_given_up:
            start = old.end + DAY
            if start < old.face.today():
                start = next_start(old.face, start)
            share = {"slots": old.slots, "windows": old.windows, "is_flexible": old.is_flexible}
            end = start + max(each.end - each.start for each in run if each.end)
            lines.append(ContractLine(contract=renewal, face=old.face, start=start, end=end, **share))
    if not lines:
        raise Refusal("There is nothing to renew: its faces have no end, were given up, or are off sale.")
    estimate(renewal, lines)
    ContractLine.objects.bulk_create(lines)
    _copy_rules(contract, renewal)
    record(contract, "Renewal started", f"It is {renewal.reference}.", by=by)
    if should_hold:
        with suppress(Refusal):
            holds.hold(renewal, by=by)
    renewal.refresh_from_db()
    return renewal


def renewal_of(contract: Contract) -> Contract | None:
    return contract.renewals.exclude(status=Contract.Status.CANCELLED).first()


def _copy_rules(contract: Contract, renewal: Contract) -> None:
    """An ad that played only in the rain, or so often an hour, goes on that way."""
    for model in (FrequencyCap, Trigger):
        for rule in model.objects.filter(campaign=contract.campaign_key):
            rule.pk, rule.campaign = None, renewal.campaign_key
            rule.save()
