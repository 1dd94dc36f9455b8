from ooh_market.programmatic.models import BuyerStatement
from ooh_market.programmatic.statements import accrue
from waypost.core.batches import giving_way
from waypost.ledger.accruing import Progress, accrual


@accrual
def accrue_auctions(progress: Progress) -> None:
    for pk in giving_way(list(BuyerStatement.objects.filter(is_accrued=False).values_list("pk", flat=True))):
        accrue(pk)
