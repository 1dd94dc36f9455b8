"""The forms of a contract's page in the console. Each calls one use case."""

from calendar import day_abbr
from collections.abc import Callable
from datetime import time
from typing import Any

from django import forms

from billboards.inventory.models import Face
from billboards.occupancy.windows import EVERY_DAY, Window
from billboards.switching.models import Network
from billboards.traces.models import TrafficSample
from ooh_market.advertisers.models import Advertiser, Purpose, Rep
from ooh_market.contracts import (
    approvals,
    changes,
    face_changes,
    holds,
    models,
    negotiation,
    parties,
    plans,
    proposals,
    renewals,
)
from ooh_market.contracts.models import Contract
from ooh_market.orders import signing
from ooh_market.orders.models import LossReason
from ooh_market.pricing.forms import FaceCodesField
from ooh_market.sales.networks import screens_for_share
from ooh_market.sales.step_forms import ByTimeStep, ContractStep, LineField
from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.core.money import MoneyFormField
from waypost.core.steps import Form, Steps
from waypost.errors import Refusal

DRAFT, HOLD, BOOKED = Contract.Status.DRAFT, Contract.Status.HOLD, Contract.Status.BOOKED
EXPIRED, DECLINED = Contract.Status.EXPIRED, Contract.Status.DECLINED
TIME_INPUT = forms.TimeInput({"type": "time"})
STEPS = Steps("admin:contract_page")


def step(title: str, *statuses: str, previewed: bool = False) -> Callable[[Form], Form]:
    return STEPS.add(title, statuses=statuses, is_previewed=previewed)


def _waiver() -> forms.BooleanField:
    return forms.BooleanField(label="Waive notice, minimum flight and posting cycle", required=False)


@step("Add faces", DRAFT)
class AddFaces(ByTimeStep):
    codes = FaceCodesField(required=False)
    network = forms.ModelChoiceField(Network.objects.all(), label="Or a share of a network", required=False)
    first = DayField(label="First day")
    last = DayField(label="Last day", required=False, help_text="Empty: no end.")
    slots = forms.IntegerField(min_value=1, max_value=120, initial=1)
    opens = forms.TimeField(label="Plays from", required=False, widget=TIME_INPUT)
    closes = forms.TimeField(label="Plays until", required=False, widget=TIME_INPUT)
    weekdays = forms.TypedMultipleChoiceField(
        coerce=int, required=False, choices=list(enumerate(day_abbr)), widget=forms.CheckboxSelectMultiple
    )
    is_flexible = forms.BooleanField(label="Flexible hours", required=False)
    waive_rules = _waiver()

    def take(self, by: User) -> None:
        terms = dict(self.cleaned_data)
        faces, network = terms.pop("codes"), terms.pop("network")
        if bool(faces) == bool(network):
            raise Refusal("Name either some faces or a network.")
        if network:
            faces = screens_for_share(network, terms["first"], terms["last"], terms["slots"])
            terms["is_flexible"] = True
        weekdays = tuple(sorted(set(terms.pop("weekdays")))) or EVERY_DAY
        window = Window(terms.pop("opens") or time(0), terms.pop("closes") or time(0), weekdays)
        plans.add_faces(self.record, faces, windows=[] if window == Window() else [window], **terms)


@step("Accept as a contract", DRAFT, HOLD, EXPIRED)
class Accept(ContractStep):
    advertiser_agreed = forms.BooleanField(
        label="The advertiser has agreed to the higher price", required=False
    )
    waive_rules = _waiver()

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        if record.price_requested is None:
            del self.fields["advertiser_agreed"]

    def take(self, by: User) -> None:
        holds.accept(self.record, by=by, version=self.version_seen, **self.cleaned_data)


@step("Hold the faces", DRAFT, EXPIRED)
class Hold(ContractStep):
    waive_rules = _waiver()

    def take(self, by: User) -> None:
        holds.hold(self.record, by=by, version=self.version_seen, **self.cleaned_data)


@step("Renew the hold", HOLD)
class RenewHold(ContractStep):
    def take(self, by: User) -> None:
        holds.renew_hold(self.record, by=by)


@step("Send the proposal", *negotiation.OPEN)
class Share(ContractStep):
    to = forms.EmailField(max_length=254, help_text="The client needs no login to read and sign it.")

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        if known := record.addresses(Purpose.BUYER):
            to = self.fields["to"]
            to.required, to.label, to.help_text = False, "Also to", f"It goes to {', '.join(known)}."

    def take(self, by: User) -> None:
        signing.send(self.record, by=by, version=self.version_seen or None, **self.cleaned_data)


@step("Attach a signed order", *negotiation.OPEN, BOOKED)
class Attach(ContractStep):
    text = "For an order or amendment that was signed on paper or elsewhere. It books the contract."
    asked = f"{approvals.ASKED} That books it. The file was not kept, so attach it again then."
    file = forms.FileField(help_text="A PDF, or a picture of it.")
    signer = forms.CharField(label="Signed by", max_length=200)
    po = forms.CharField(label="PO number", max_length=100, required=False)
    waive_rules = _waiver()

    def take(self, by: User) -> None:
        signing.attach(self.record, by=by, version=self.version_seen, **self.cleaned_data)


class FollowUpStep(ContractStep):
    @classmethod
    def suits(cls, record: Contract) -> bool:
        return hasattr(record, "proposal") and record.proposal.outcome == "open"


@step("Plan the next step")
class NextStep(FollowUpStep):
    next_step = forms.CharField(max_length=200)
    next_step_on = DayField(label="On")

    def take(self, by: User) -> None:
        signing.plan_next_step(self.record, **self.cleaned_data)


@step("Mark as lost")
class Lose(FollowUpStep):
    warning = "Its faces are freed, and it can no longer be signed. The client is not told."
    reason = forms.ChoiceField(choices=LossReason.choices)
    note = forms.CharField(max_length=1000, required=False)

    def take(self, by: User) -> None:
        signing.mark_lost(self.record, by=by, **self.cleaned_data)


@step("Show or leave out reach", DRAFT, HOLD, BOOKED)
class ShowReach(ContractStep):
    shows_reach = forms.BooleanField(label="Show reach among the tracked vehicles", required=False)

    @classmethod
    def suits(cls, record: Contract) -> bool:
        return super().suits(record) and TrafficSample.objects.exists()

    def take(self, by: User) -> None:
        proposals.show_reach(self.record, shown=self.cleaned_data["shows_reach"], by=by)


@step("Give a discount", *negotiation.OPEN, previewed=True)
class Discount(ByTimeStep):
    discount_percent = forms.DecimalField(label="Percent", max_digits=5, decimal_places=2)

    def take(self, by: User) -> None:
        negotiation.agree_discount(self.record, self.cleaned_data["discount_percent"], by=by)


@step("Answer the request", BOOKED)
class Answer(ContractStep):
    answer = forms.CharField(max_length=1000, help_text="The advertiser reads this.")

    @classmethod
    def suits(cls, record: Contract) -> bool:
        return super().suits(record) and bool(record.change_request)

    def take(self, by: User) -> None:
        negotiation.answer_request(self.record, by=by, **self.cleaned_data)


@step("Renew", BOOKED, previewed=True)
class Renew(ByTimeStep):
    def take(self, by: User) -> Contract:
        return renewals.renew(self.record, by=by)


@step("Extend", BOOKED, previewed=True)
class Extend(ContractStep):
    last = DayField(label="New last day")
    only = LineField(required=False, empty_label="Every line")

    def take(self, by: User) -> None:
        changes.extend(self.record, by=by, **self.cleaned_data)


class FeeStep(ContractStep):
    """Its cancellation fee, if the terms have one, can be waived."""

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        if record.notice_days and record.cancellation_percent:
            self.fields["waive_fee"] = forms.BooleanField(
                label="Waive the fee for short notice", required=False
            )


@step("End early", BOOKED, previewed=True)
class EndEarly(FeeStep, Extend):
    def take(self, by: User) -> None:
        changes.end_early(self.record, by=by, **self.cleaned_data)


@step("Add faces by amendment", BOOKED, previewed=True)
class AddToContract(ByTimeStep):
    faces = FaceCodesField()
    first = DayField(label="First day")
    last = DayField(label="Last day", required=False, help_text="Empty: no end.")
    slots = forms.IntegerField(min_value=1, max_value=120, initial=1)
    price = MoneyFormField(
        label="Price of each", required=False, help_text="Empty: today's rate, less discounts."
    )
    waive_rules = _waiver()

    def take(self, by: User) -> None:
        face_changes.add(self.record, by=by, **self.cleaned_data)


@step("Swap a face", BOOKED, previewed=True)
class Swap(ByTimeStep):
    line = LineField(empty_label=None)
    face = FaceCodesField(label="For the face with the code", help_text="")
    first = DayField(label="From", required=False, help_text="Empty: all the days that are left.")
    at_its_own_rate = forms.BooleanField(label="Charge the new face's own rate", required=False)
    waive_rules = _waiver()

    def clean_face(self) -> Face:
        if len(self.cleaned_data["face"]) != 1:
            raise forms.ValidationError("Name one face.")
        return self.cleaned_data["face"][0]

    def take(self, by: User) -> None:
        face_changes.swap(self.record, by=by, **self.cleaned_data)


@step("Drop a face", BOOKED, previewed=True)
class Drop(ContractStep):
    line = LineField(empty_label=None)
    waive_fee = forms.BooleanField(label="Waive the fee for short notice", required=False)

    def take(self, by: User) -> None:
        face_changes.drop(self.record, by=by, **self.cleaned_data)


@step("Set a line’s price", *negotiation.OPEN, *negotiation.SOLD, previewed=True)
class Price(ByTimeStep):
    line = LineField(empty_label=None)
    price = MoneyFormField(help_text="For each period, if it was sold that way.")
    production_charge = MoneyFormField(required=False, help_text="Empty: as it is.")

    def take(self, by: User) -> None:
        negotiation.agree_price(by=by, **self.cleaned_data)


@step("Withdraw the request for approval")
class Withdraw(ContractStep):
    warning = "The contract stays as it is, and no owner is asked any more."

    @classmethod
    def suits(cls, record: Contract) -> bool:
        return approvals.waiting().filter(contract=record).exists()

    def take(self, by: User) -> None:
        approvals.withdraw(self.record, by=by)


@step("Remove a line", DRAFT)
class Remove(ContractStep):
    warning = "It leaves the plan, with its dates and hours."
    line = LineField(empty_label=None)

    def take(self, by: User) -> None:
        plans.remove_line(self.cleaned_data["line"])


@step("Release, and edit as a plan", HOLD, EXPIRED, DECLINED)
class Release(ContractStep):
    warning = "Others can book these faces at once, and their prices may change."

    def take(self, by: User) -> None:
        holds.release(self.record, by=by)


@step("Decline", HOLD, EXPIRED)
class Decline(ContractStep):
    warning = "The faces are freed, and the advertiser is told."
    reason = forms.CharField(max_length=500, required=False, help_text="The advertiser reads this.")

    def take(self, by: User) -> None:
        holds.decline(self.record, by=by, **self.cleaned_data)


@step("Cancel the contract", BOOKED, previewed=True)
class Cancel(FeeStep, Decline):
    def take(self, by: User) -> None:
        changes.cancel(self.record, by=by, **self.cleaned_data)


@step("Set the agency and payer", *negotiation.OPEN, BOOKED, previewed=True)
class Agency(ContractStep):
    agency = forms.ModelChoiceField(
        Advertiser.objects.filter(is_agency=True), required=False, empty_label="None: bought direct"
    )
    commission = forms.DecimalField(
        label="Commission (%)", required=False, decimal_places=2, help_text="Empty: the agency's usual."
    )
    billed_to = forms.ChoiceField(label="Payer", choices=Contract.BilledTo.choices)

    def take(self, by: User) -> None:
        agency, commission, billed_to = self.cleaned_data.values()
        parties.set_agency(self.record, agency, commission, billed_to, by=by)


@step("Set the PO number and rep", *Contract.Status)
class References(ContractStep):
    po = forms.CharField(label="PO number", max_length=100, required=False)
    rep = forms.ModelChoiceField(Rep.objects.all(), required=False, empty_label="Nobody")

    def take(self, by: User) -> None:
        parties.set_references(self.record, **self.cleaned_data)


@step("Set the terms of sale", *negotiation.OPEN, BOOKED)
class SaleTerms(ContractStep):
    saved = forms.ModelChoiceField(
        models.Terms.objects.all(), label="Use saved terms", required=False, empty_label="No: those below"
    )

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        self.fields |= forms.fields_for_model(Contract, list(models.Terms().as_agreed()))
        self.fields["wording"].widget.attrs["rows"] = 4

    def take(self, by: User) -> None:
        saved = self.cleaned_data.pop("saved")
        parties.set_sale_terms(self.record, by=by, **saved.as_agreed() if saved else self.cleaned_data)


@step("Change name, tolerance and billed-through day", *Contract.Status)
class Terms(ContractStep):
    name = forms.CharField(max_length=200, required=False)
    make_good_percent = forms.IntegerField(label="Make good under (%)", min_value=0, max_value=100)
    billed_through = DayField(required=False, help_text="The last day that was billed outside Waypost.")

    def take(self, by: User) -> None:
        negotiation.set_terms(self.record, **self.cleaned_data)
