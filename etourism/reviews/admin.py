from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from etourism.reviews import reviewing
from etourism.reviews.models import LONGEST_TEXT, Reason, Review
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu
from waypost.core.steps import Step, Steps, StepsAdmin

STEPS = Steps("admin:etourism_review_change")


@STEPS.add("Reply", text="Everyone sees it under the review. Empty takes your reply down.")
class Reply(Step[Review]):
    reply = forms.CharField(
        label="Your reply", required=False, max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 4})
    )

    def take(self, by: User) -> None:
        reviewing.reply(self.record, self.cleaned_data["reply"])


@STEPS.add("Mark as read", text="It leaves Today, with no reply.")
class MarkRead(Step[Review]):
    @classmethod
    def suits(cls, record: Review) -> bool:
        return not record.is_read

    def take(self, by: User) -> None:
        reviewing.mark_read(self.record)


@STEPS.add("Hide", text="It leaves the site and the trip's rating. Its author sees the reason.")
class Hide(Step[Review]):
    reason = forms.ChoiceField(choices=[("", "Choose a reason"), *Reason.choices])

    @classmethod
    def suits(cls, record: Review) -> bool:
        return not record.hidden_because

    def take(self, by: User) -> None:
        reviewing.hide(self.record, self.cleaned_data["reason"])


@STEPS.add("Show again")
class Show(Step[Review]):
    @classmethod
    def suits(cls, record: Review) -> bool:
        return bool(record.hidden_because)

    def take(self, by: User) -> None:
        reviewing.show(self.record)


@admin.register(Review)
class ReviewAdmin(StepsAdmin):
    menu = Menu(Entry.BOOKINGS, 25)
    introduction = "What travellers say of a trip. They write it from their ticket, once the trip is over."
    steps, page_template = STEPS, "etourism/reviews/console.html"
    list_display = ["trip", "stars", "beginning", "travelled_on", "standing"]
    list_select_related = ["trip", "booking"]
    list_filter = ["is_read", "stars", "hidden_because"]
    search_fields = ["text", "author", "trip__name", "trip__code"]
    actions = ["mark_read"]

    @admin.display(description="Review")
    def beginning(self, review: Review) -> str:
        return "Generated: " * review.is_generated + Truncator(review.text).chars(70)

    def standing(self, review: Review) -> str:
        if review.hidden_because:
            return "Hidden"
        return "New" if not review.is_read else "Answered" if review.reply else "Read"

    def has_answer_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("etourism.change_review")

    @admin.action(description="Mark as read", permissions=["answer"])
    def mark_read(self, request: HttpRequest, reviews: QuerySet[Review]) -> None:
        self.message_user(request, f"Marked as read: {reviews.update(is_read=True):,}.")
