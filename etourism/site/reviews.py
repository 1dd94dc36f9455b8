"""Reviews on a trip's page, and the form on which a traveller writes one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from etourism.bookings.models import Booking
from etourism.catalogue.models import Trip
from etourism.privacy.identity import Visit
from etourism.reviews import reviewing
from etourism.reviews.models import LONGEST_TEXT, Review
from etourism.reviews.ratings import score_of
from etourism.site.booking import PAGE, booking_view
from waypost.errors import Refusal

REVIEWS_A_PAGE = 5


def trip_reviews(request: HttpRequest, trip: Trip) -> dict[str, Any]:
    """What the trip's page adds to its context."""
    if not (score := score_of(trip.pk)):
        return {"score": None, "reviews": []}
    pages = Paginator(Review.objects.shown().filter(trip=trip), REVIEWS_A_PAGE)
    return {"score": score, "reviews": pages.get_page(request.GET.get("reviews"))}


class ReviewForm(forms.Form):
    stars = forms.TypedChoiceField(
        label=gettext_lazy("Your rating"),
        coerce=int,
        choices=[
            (5, gettext_lazy("Excellent")),
            (4, gettext_lazy("Good")),
            (3, gettext_lazy("Fair")),
            (2, gettext_lazy("Poor")),
            (1, gettext_lazy("Very poor")),
        ],
        widget=forms.RadioSelect,
    )
    text = forms.CharField(
        label=gettext_lazy("What should others know?"),
        required=False,
        max_length=LONGEST_TEXT,
        widget=forms.Textarea({"rows": 5}),
    )
    author = forms.CharField(
        label=gettext_lazy("Name to show"),
        help_text=gettext_lazy("Leave it empty to show no name."),
        required=False,
        max_length=60,
    )


@PAGE
@booking_view
def review_page(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    review = reviewing.review_of(booking)
    if not review and not reviewing.can_review(booking):
        messages.error(request, _("Only those who went on the trip can review it, once it is over."))
        return redirect(booking)
    if review and review.hidden_because and request.method != "POST":
        return redirect(booking)  # which says why
    if "delete" in request.POST:
        # A hidden one goes with the booking's details. Deleted alone, it could be written again.
        reviewing.delete(Review.objects.shown().filter(booking=booking))
        return redirect(booking)
    sent = request.POST if request.method == "POST" else None
    form = ReviewForm(sent, initial=forms.model_to_dict(review) if review else None)
    if form.is_valid():
        try:
            reviewing.write(booking, **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Thank you. Your review is published."))
            return redirect(booking)
    context = {"booking": booking, "trip": booking.trip, "review": review, "form": form}
    return render(request, "etourism/reviews/write.html", context)
