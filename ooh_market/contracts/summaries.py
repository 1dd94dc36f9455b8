"""A plan or contract as its page, its proposal and the console show it."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.core.paginator import Page, Paginator

from billboards.switching.reach import Reach, reach_and_frequency
from ooh_market.contracts.alternatives import Obstacle, obstacles
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.cautions import cautions
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.plans import current_lines, lines_gone
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.contracts.versions import version_of
from waypost.core.money import format_money
from waypost.files.report import counted

LINES_A_PAGE = 50


@dataclass(frozen=True)
class Summary:
    contract: Contract
    lines: list[ContractLine]
    totals: Totals
    reach: Reach | None

    @property
    def version(self) -> str:
        return version_of(self.contract, self.lines)

    @property
    def notes(self) -> list[str]:
        """What the totals leave out, and what the sample of traffic adds to them."""
        notes, totals, reach = [], self.totals, self.reach
        if guaranteed := [line for line in self.lines if line.priced_by == PricedBy.THOUSAND]:
            goal, cpm = sum(line.impressions or 0 for line in guaranteed), guaranteed[0].cpm or Decimal(0)
            notes.append(
                f"These screens together guarantee {goal:,} impressions, at {format_money(cpm)} a thousand. "
                "Each screen's part is an estimate. The bill is for those delivered, up to that goal."
            )
        if totals.unpriced:
            notes.append(
                f"The total leaves out {counted(totals.unpriced, 'line')} whose price is on request."
            )
        if totals.commission:
            gross, net = format_money(totals.media), format_money(totals.net_media)
            notes.append(f"Media is {gross} gross, and {net} net of commission. Each face's price is gross.")
        if totals.recurring and self.contract.commission_percent:
            notes.append("The agency's commission also comes off the prices that run until further notice.")
        if totals.unmeasured and totals.impressions is not None:
            notes.append(
                f"Impressions and CPM leave out {counted(totals.unmeasured, 'line')} of unknown audience."
            )
        if reach:
            notes.append(str(reach))
        return notes

    @cached_property
    def gone(self) -> list[ContractLine]:
        """The lines whose faces have been taken, where nothing holds them."""
        is_secured = (
            self.contract.is_held
            or self.contract.is_booked
            or self.contract.status == Contract.Status.CANCELLED
        )
        return [] if is_secured else lines_gone(self.lines)

    def page(self, number: str | None) -> "Page[tuple[ContractLine, Obstacle | None]]":
        rows = self.rows
        if len(rows) > LINES_A_PAGE:  # what stands in the way must not hide on a later page
            rows = sorted(rows, key=lambda row: row[1] is None)
        return Paginator(rows, LINES_A_PAGE).get_page(number)

    @cached_property
    def rows(self) -> list[tuple[ContractLine, Obstacle | None]]:
        """Each line, with whatever keeps it from being held."""
        in_the_way = obstacles(self.contract, self.lines)
        return [(line, in_the_way.get(line.pk)) for line in self.lines]

    @property
    def cautions(self) -> list[str]:
        """For staff only: they tell of other advertisers' business."""
        return cautions(self.contract, self.lines)


def summarise(contract: Contract) -> Summary:
    lines = current_lines(contract)
    reach = reach_and_frequency({line.face for line in lines}) if contract.shows_reach else None
    return Summary(contract, lines, total_up(lines, contract.tax_percent), reach)
