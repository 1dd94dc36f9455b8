"""From a call to a draft proposal. It holds nothing, and nothing is sent."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction

from ooh_market.advertisers.models import Advertiser
from ooh_market.calls.models import Call
from ooh_market.contracts import plans, renewals
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.pricing.rules import next_start
from waypost.accounts.models import User
from waypost.errors import Refusal


@transaction.atomic
def draft_proposal(call: Call, advertiser: Advertiser, *, by: User | None) -> Contract:
    """A second click gives the same plan."""
    plans.lock_advertiser(advertiser)
    if advertiser.status == Advertiser.Status.DECLINED:
        raise Refusal(f"{advertiser} has been declined.")
    if call.contract and call.contract.advertiser == advertiser:
        return renewals.renew(call.contract, by=by, should_hold=False)
    if earlier := drafts([call]).get((call.pk, advertiser.pk)):
        return Contract.objects.get(pk=earlier)
    rep = advertiser.rep or (advertiser.agency and advertiser.agency.rep) or getattr(by, "rep", None)
    plan = plans.start_plan(advertiser, agency=advertiser.agency, rep=rep)
    first = next_start(call.face, call.first)
    plans.add_faces(plan, [call.face], first, max(call.last, first + timedelta(call.face.minimum_days - 1)))
    return plan


def drafts(calls: Sequence[Call]) -> dict[tuple[int, int], int]:
    """The ids of the plans that staff have begun for those days, by call and advertiser."""
    lines = ContractLine.objects.filter(
        face__in=[call.face_id for call in calls],
        contract__status=Contract.Status.DRAFT,
        contract__opened_at=None,  # one that the advertiser is making in the portal is theirs
    )
    return {
        (call.pk, advertiser): plan
        for face, start, end, advertiser, plan in lines.values_list(
            "face", "start", "end", "contract__advertiser", "contract"
        )
        for call in calls
        if face == call.face_id and start <= call.last and call.first <= (end or call.first)
    }
