from datetime import timedelta

from waypost.cards.models import CardPayment
from waypost.cards.paying import takes_cards
from waypost.cards.syncing import sync
from waypost.errors import Refusal
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


def _has_work() -> bool:
    return takes_cards() and CardPayment.objects.unsettled().exists()


@job("Ask Stripe about card payments and refunds", every=timedelta(minutes=10), only_if=_has_work)
def sync_cards(run: Run, only: int | None = None) -> None:
    """It sends refunds, and makes up for any webhook that was lost."""
    payments = list(CardPayment.objects.filter(pk=only) if only else CardPayment.objects.unsettled())
    refusals = []
    for done, payment in enumerate(payments):
        run.progress(done / len(payments), "Asking Stripe")
        try:
            sync(payment)
        except Refusal as refusal:
            refusals.append(f"{payment}: {refusal}")
    if refusals:
        raise Refusal(refusals[0])
