from etourism.reviews.models import Review
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "New reviews",
        230,
        icon="star",
        records=lambda _: Review.objects.unread().select_related("trip"),
        item=lambda review: (f"{review.trip}: {review.stars} of 5", review.admin_address),
        page=at("etourism_review_changelist", is_read__exact="0"),
    )
]
