from rest_framework import serializers

from etourism.reviews import reviewing
from etourism.reviews.models import LONGEST_TEXT, PERSONAL_FIELDS, Reason, Review
from waypost.api.base import CodeField, Input, Records, served_at, step


class TripReviewSerializer(serializers.ModelSerializer[Review]):
    trip = CodeField()

    class Meta:
        model = Review
        fields = [
            *("id", "trip", "booking", "stars", *PERSONAL_FIELDS, "language", "travelled_on", "written_at"),
            *("hidden_because", "is_read", "is_generated"),
        ]


class ReviewReplySerializer(Input):
    text = serializers.CharField(max_length=LONGEST_TEXT, allow_blank=True, help_text="Empty takes it down.")


class ReviewHidingSerializer(Input):
    hidden_because = serializers.ChoiceField(Reason.choices)


@served_at("reviews")
class TripReviews(Records):
    """Only travellers write them, from their private links."""

    area = "trips"
    queryset = Review.objects.select_related("trip").order_by("pk")
    serializer_class = TripReviewSerializer
    filterset_fields = {
        "trip__code": ["iexact"],
        "stars": ["exact", "lte"],
        "is_read": ["exact"],
        "written_at": ["gte"],
    }

    @step(ReviewReplySerializer)
    def reply(self, review: Review, text: str) -> None:
        reviewing.reply(review, text)

    @step(ReviewHidingSerializer)
    def hide(self, review: Review, hidden_because: str) -> None:
        reviewing.hide(review, hidden_because)

    @step()
    def show(self, review: Review) -> None:
        reviewing.show(review)

    @step()
    def mark_read(self, review: Review) -> None:
        reviewing.mark_read(review)
