"""The page on which an owner answers a request for a price below the floor."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin

from ooh_market.contracts import approvals
from ooh_market.contracts.models import PriceApproval
from ooh_market.sales import previews
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu
from waypost.core.money import format_money
from waypost.core.steps import Step, Steps, StepsAdmin
from waypost.errors import Refusal

STEPS = Steps("admin:ooh_market_priceapproval_change")


@STEPS.add("Approve", text="The step is taken at once, in the name of whoever asked, and they are told.")
class Approve(Step[PriceApproval]):
    reason = forms.CharField(label="Note", max_length=1000, required=False, help_text="Only staff read this.")
    done = "It is approved, and the step has been taken."

    @classmethod
    def suits(cls, record: PriceApproval) -> bool:
        return record.is_waiting and not approvals.is_outdated(record)

    def take(self, by: User) -> None:
        approvals.approve(self.record, by=by, **self.cleaned_data)


@STEPS.add("Decline", warning="The contract stays as it is, and whoever asked is told why.")
class Decline(Step[PriceApproval]):
    reason = forms.CharField(max_length=1000, help_text="Only staff read this.")
    done = "It is declined."

    @classmethod
    def suits(cls, record: PriceApproval) -> bool:
        return record.is_waiting

    def take(self, by: User) -> None:
        approvals.decline(self.record, by=by, **self.cleaned_data)


@admin.register(PriceApproval)
class PriceApprovalAdmin(StepsAdmin):
    menu = Menu(Entry.RATES, 8, "Approvals")
    introduction = "A price below the floor waits here until an owner approves or declines it."
    list_display = [
        "contract",
        "summary",
        "total_after",
        "below_the_floor_by",
        "asked_by",
        "asked_at",
        "status",
    ]
    list_filter = ["status"]
    list_select_related = ["contract__advertiser", "asked_by"]
    search_fields = ["contract__reference", "contract__advertiser__name"]
    steps, page_template = STEPS, "ooh_market/sales/approval.html"

    def below_the_floor_by(self, approval: PriceApproval) -> str:
        return format_money(approval.under_by)

    def page_context(self, record: PriceApproval) -> dict[str, Any]:
        """What approving would do now, or why it cannot."""
        if not record.is_waiting:
            return {}
        if approvals.is_outdated(record):
            return {"obstacle": approvals.CHANGED}
        try:
            shown = previews.preview(record.contract, partial(approvals.take_step, record))
        except Refusal as refusal:
            return {"obstacle": str(refusal)}
        if shown.version != record.version_before + record.version:
            return {"obstacle": approvals.CHANGED}
        return {"preview": shown}
