from django import forms
from django.contrib import admin

from ooh_market.outages import credits
from ooh_market.outages.models import OutageCredit
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu
from waypost.core.money import format_money
from waypost.core.steps import Step, Steps, StepsAdmin

STEPS = Steps("admin:ooh_market_outagecredit_change")


class DraftStep(Step[OutageCredit]):
    @classmethod
    def suits(cls, record: OutageCredit) -> bool:
        return record.status == OutageCredit.Status.DRAFT


@STEPS.add("Give the credit", warning="A credit note cannot be changed or taken back.")
class Give(DraftStep):
    text = "Issues a credit note. If the outage goes on, its further days get a new draft."

    def clean(self) -> dict[str, object]:
        return {"amount_seen": forms.DecimalField().clean(self.version_seen)}

    def take(self, by: User) -> None:
        credits.give(self.record, by=by, **self.cleaned_data)


@STEPS.add("Waive it", warning="This booking then gets no further credit for this outage.")
class Waive(DraftStep):
    text = "For an outage that was entered by mistake, or that you make up for in another way."

    def take(self, by: User) -> None:
        credits.waive(self.record)


@admin.register(OutageCredit)
class OutageCreditAdmin(StepsAdmin):
    menu = Menu(Entry.BILLING, 45)
    introduction = "An outage on a face that is sold drafts a credit here, for you to give or waive."
    steps, page_template = STEPS, "ooh_market/outages/credit.html"
    list_display = ["outage", "contract", "worth", "status"]
    list_select_related = ["outage__face", "line__contract__advertiser"]
    list_filter = ["status"]
    search_fields = ["outage__face__code", "line__contract__reference", "line__contract__advertiser__name"]

    def contract(self, credit: OutageCredit) -> str:
        return str(credit.line.contract)

    @admin.display(description="Before tax", ordering="amount")
    def worth(self, credit: OutageCredit) -> str:
        return format_money(credit.amount)
