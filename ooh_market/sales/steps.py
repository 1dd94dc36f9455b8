"""The forms of a contract's page in the console. Each calls one use case."""

import re
from calendar import day_abbr
from collections.abc import Callable
from datetime import time
from typing import Any, ClassVar

from django import forms

from billboards.inventory.models import Face
from billboards.occupancy.windows import EVERY_DAY, Window
from billboards.switching.models import Network
from ooh_market.contracts import changes, holds, negotiation, plans, renewals
from ooh_market.contracts.models import Contract
from ooh_market.sales import proposals
from ooh_market.sales.networks import screens_for_share
from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.errors import Refusal
from waypost.files.cells import fold
from waypost.files.storing import by_code

DRAFT, HOLD, BOOKED = Contract.Status.DRAFT, Contract.Status.HOLD, Contract.Status.BOOKED
EXPIRED, DECLINED = Contract.Status.EXPIRED, Contract.Status.DECLINED
TIME_INPUT = forms.TimeInput({"type": "time"})
STEPS: dict[str, type["Step"]] = {}


class Step(forms.Form):
    title: ClassVar[str]
    statuses: ClassVar[tuple[str, ...]]
    is_previewed: ClassVar[bool] = False
    """Whether it moves the total, which is then shown before the step is confirmed."""
    warning: ClassVar[str] = ""
    """For any other that cannot be undone: it is shown before the step is taken."""

    def __init__(self, contract: Contract, data: Any = None) -> None:
        super().__init__(data, initial=forms.model_to_dict(contract))
        self.contract = contract
        for field in self.fields.values():
            if isinstance(field, LineField):
                field.queryset = contract.lines.select_related("face")

    @classmethod
    def suits(cls, contract: Contract) -> bool:
        return (EXPIRED if contract.has_expired else contract.status) in cls.statuses

    @property
    def version_seen(self) -> str:
        """Of the page that the form was on."""
        return str(self.data.get("version", ""))

    def take(self, by: User) -> Contract | None:
        """May give another contract to go on to."""
        raise NotImplementedError


def step(title: str, *statuses: str, previewed: bool = False) -> Callable[[type[Step]], type[Step]]:
    """Offer a form on contracts with those statuses, in the order of this file."""

    def register(form: type[Step]) -> type[Step]:
        name = form.prefix = form.__name__.lower()
        form.title, form.statuses, STEPS[name] = title, statuses, form
        form.is_previewed = previewed
        return form

    return register


class LineField(forms.ModelChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(None, label="Line", **options)


def _waiver() -> forms.BooleanField:
    return forms.BooleanField(label="Waive notice, minimum flight and posting cycle", required=False)


@step("Add faces", DRAFT)
class AddFaces(Step):
    codes = forms.CharField(label="Face codes", required=False, help_text="With commas between them.")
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

    def clean_codes(self) -> list[Face]:
        codes = {
            fold(code): code.strip() for code in re.split("[,;]", self.cleaned_data["codes"]) if fold(code)
        }
        faces = by_code(Face, codes)
        if unknown := [code for key, code in codes.items() if key not in faces]:
            raise forms.ValidationError(f"No face has the code {', '.join(unknown)}.")
        return list(faces.values())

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
        plans.add_faces(self.contract, faces, windows=[] if window == Window() else [window], **terms)


@step("Accept as a contract", DRAFT, HOLD, EXPIRED)
class Accept(Step):
    advertiser_agreed = forms.BooleanField(
        label="The advertiser has agreed to the higher price", required=False
    )
    waive_rules = _waiver()

    def __init__(self, contract: Contract, data: Any = None) -> None:
        super().__init__(contract, data)
        if contract.price_requested is None:
            del self.fields["advertiser_agreed"]

    def take(self, by: User) -> None:
        holds.accept(self.contract, by=by, version=self.version_seen, **self.cleaned_data)


@step("Hold the faces", DRAFT, EXPIRED)
class Hold(Step):
    waive_rules = _waiver()

    def take(self, by: User) -> None:
        holds.hold(self.contract, by=by, version=self.version_seen, **self.cleaned_data)


@step("Renew the hold", HOLD)
class RenewHold(Step):
    def take(self, by: User) -> None:
        holds.renew_hold(self.contract, by=by)


@step("Send the proposal", DRAFT, HOLD)
class Share(Step):
    to = forms.EmailField(max_length=254, help_text="The client needs no login to read it.")

    def __init__(self, contract: Contract, data: Any = None) -> None:
        super().__init__(contract, data)
        if known := contract.advertiser.email_addresses():
            to = self.fields["to"]
            to.required, to.label, to.help_text = False, "Also to", f"It goes to {', '.join(known)}."

    def take(self, by: User) -> None:
        proposals.share(self.contract, by=by, **self.cleaned_data)


@step("Give a discount", *negotiation.OPEN, previewed=True)
class Discount(Step):
    discount_percent = forms.DecimalField(label="Percent", max_digits=5, decimal_places=2)

    def take(self, by: User) -> None:
        negotiation.agree_discount(self.contract, self.cleaned_data["discount_percent"], by=by)


@step("Answer the request", BOOKED)
class Answer(Step):
    answer = forms.CharField(max_length=1000, help_text="The advertiser reads this.")

    @classmethod
    def suits(cls, contract: Contract) -> bool:
        return super().suits(contract) and bool(contract.wish)

    def take(self, by: User) -> None:
        negotiation.answer_wish(self.contract, by=by, **self.cleaned_data)


@step("Renew", BOOKED, previewed=True)
class Renew(Step):
    def take(self, by: User) -> Contract:
        return renewals.renew(self.contract, by=by)


@step("Extend", BOOKED, previewed=True)
class Extend(Step):
    last = DayField(label="New last day")
    only = LineField(required=False, empty_label="Every line")

    def take(self, by: User) -> None:
        changes.extend(self.contract, by=by, **self.cleaned_data)


@step("End early", BOOKED, previewed=True)
class EndEarly(Extend):
    def take(self, by: User) -> None:
        changes.end_early(self.contract, by=by, **self.cleaned_data)


@step("Set a line’s price", *negotiation.OPEN, *negotiation.SOLD, previewed=True)
class Price(Step):
    line = LineField(empty_label=None)
    price = forms.DecimalField(
        max_digits=12, decimal_places=2, help_text="For each period, if it was sold that way."
    )
    production_charge = forms.DecimalField(
        max_digits=12, decimal_places=2, required=False, help_text="Empty: as it is."
    )

    def take(self, by: User) -> None:
        negotiation.agree_price(by=by, **self.cleaned_data)


@step("Remove a line", DRAFT)
class Remove(Step):
    warning = "It leaves the plan, with its dates and hours."
    line = LineField(empty_label=None)

    def take(self, by: User) -> None:
        plans.remove_line(self.cleaned_data["line"])


@step("Release, and edit as a plan", HOLD, EXPIRED, DECLINED)
class Release(Step):
    warning = "Others can book these faces at once, and their prices may change."

    def take(self, by: User) -> None:
        holds.release(self.contract, by=by)


@step("Decline", HOLD, EXPIRED)
class Decline(Step):
    warning = "The faces are freed, and the advertiser is told."
    reason = forms.CharField(max_length=500, required=False, help_text="The advertiser reads this.")

    def take(self, by: User) -> None:
        holds.decline(self.contract, by=by, **self.cleaned_data)


@step("Cancel the contract", BOOKED, previewed=True)
class Cancel(Decline):
    def take(self, by: User) -> None:
        changes.cancel(self.contract, by=by, **self.cleaned_data)


@step("Change name and billing terms", *Contract.Status)
class Terms(Step):
    name = forms.CharField(max_length=200, required=False)
    make_good_percent = forms.IntegerField(label="Make good under (%)", min_value=0, max_value=100)
    billed_through = DayField(required=False, help_text="The last day that was billed outside Waypost.")

    def take(self, by: User) -> None:
        negotiation.set_terms(self.contract, **self.cleaned_data)
