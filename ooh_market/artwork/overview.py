"""A contract's artwork page, which the portal and the console share."""

from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest

from billboards.creatives.fit import misfit, requirements
from billboards.creatives.forms import ACCEPTED_TYPES, TargetingForm
from billboards.creatives.media import MAX_MEGABYTES
from billboards.creatives.models import Creative
from ooh_market.artwork.deadlines import deadline
from ooh_market.artwork.models import LIVE, Artwork
from ooh_market.artwork.print_files import takes_print
from ooh_market.artwork.print_pages import PrintForm
from ooh_market.artwork.submissions import open_lines, submit_artwork
from ooh_market.contracts.models import Contract, ContractLine
from waypost.errors import Refusal

OFFERED_AGAIN = 3


class UploadForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ACCEPTED_TYPES}),
        help_text=f"JPEG, PNG or WebP; or MP4 (H.264) or WebM. Up to {MAX_MEGABYTES} MB.",
    )
    name = forms.CharField(max_length=200, required=False, help_text="For reports. By default, the file's.")
    replaces = forms.ModelChoiceField(
        Artwork.objects.none(),
        required=False,
        empty_label="Nothing: it joins the others",
        help_text="The old one plays on until the new one is approved.",
    )

    def __init__(self, request: HttpRequest, contract: Contract) -> None:
        super().__init__(*(request.POST, request.FILES) if request.method == "POST" else ())
        self._request, self._contract = request, contract
        if live := contract.artwork.filter(creative__status__in=LIVE).select_related("creative"):
            self.fields["replaces"].queryset = live  # type: ignore[attr-defined]
        else:
            self.fields["replaces"].widget = forms.HiddenInput()

    def submit(self) -> bool:
        if self.is_valid():
            try:
                artwork = submit_artwork(self._contract, **self.cleaned_data)
            except Refusal as refusal:
                self.add_error("file", str(refusal))
            else:
                messages.success(self._request, f"“{artwork}” is uploaded, and awaits approval.")
                return True
        return False


@dataclass(frozen=True)
class Need:
    line: ContractLine
    requirements: str
    deadline: date
    statuses: set[str]
    """Of the artwork that is on it."""


@dataclass(frozen=True)
class Piece:
    artwork: Artwork
    faces: list[str]
    misfits: dict[str, str]
    """Why not, by the face's code."""
    targeting: TargetingForm


def overview(contract: Contract) -> dict[str, Any]:
    lines = open_lines(contract)
    sent = Artwork.objects.filter(contract=contract).select_related("creative", "replaces__creative")
    on_flight = _statuses(Creative.objects.filter(flights__campaign=contract.campaign_key))
    needs = [
        Need(line, requirements(line.face), deadline(line), on_flight.get(line.flight_id, set()))
        for line in lines
    ]
    pieces = [_piece(artwork, lines) for artwork in sent]
    return {
        "print_files": list(contract.print_files.all()),
        "print_form": PrintForm() if takes_print(contract) else None,
        "contract": contract,
        "needs": needs,
        "pieces": pieces,
        "reusable": _reusable(contract, needs),
    }


def _reusable(contract: Contract, needs: list[Need]) -> list[Artwork]:
    """The advertiser's latest approved artwork that fits a face which has none."""
    bare = [need.line.face for need in needs if need.statuses.isdisjoint(LIVE)]
    earlier = Artwork.objects.filter(
        contract__advertiser=contract.advertiser_id, creative__status=Creative.Status.APPROVED
    ).select_related("creative", "contract")
    if contract.agency:  # it sees nothing that its client bought in another way
        earlier = earlier.filter(contract__agency=contract.agency)
    fitting = (each for each in earlier[:50] if not all(misfit(each.creative, face) for face in bare))
    return list(islice(fitting, OFFERED_AGAIN))


def _statuses(creatives: QuerySet[Creative]) -> dict[int | None, set[str]]:
    statuses: dict[int | None, set[str]] = {}
    for flight_id, status in creatives.values_list("flights", "status"):
        statuses.setdefault(flight_id, set()).add(status)
    return statuses


def _piece(artwork: Artwork, lines: list[ContractLine]) -> Piece:
    creative = artwork.creative
    problems = {line.face.code: misfit(creative, line.face) for line in lines}
    initial = {"attributes": creative.attributes, "profit": creative.profit}
    return Piece(
        artwork,
        faces=[code for code, problem in problems.items() if not problem],
        misfits={code: problem for code, problem in problems.items() if problem},
        targeting=TargetingForm(initial=initial, auto_id=f"%s-{artwork.pk}"),
    )
