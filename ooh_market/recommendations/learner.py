from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.recommendations.history import bookings_mark, current_history, media_model_changed
from waypost.jobs.learners import Learner, register
from waypost.learning.media.cases import FEWEST_TO_TRAIN
from waypost.learning.results import Backtest, Progress, Trained

PLENTY_OF_BOOKINGS = 500


def train(variant: str, progress: Progress) -> Trained:
    from waypost.learning.media import backtest

    return backtest.train(current_history().market.ledger, variant, progress)


def evaluate(progress: Progress) -> Backtest:
    from waypost.learning.media import backtest

    return backtest.evaluate(current_history().market.ledger, progress)


def data_mark() -> str:
    mark = bookings_mark()
    return "/".join(map(str, mark)) if mark[0] >= FEWEST_TO_TRAIN else ""


def advice() -> list[str]:
    notes = []
    if (bookings := bookings_mark()[0]) < PLENTY_OF_BOOKINGS:
        notes.append(f"Import past contracts: {bookings} bookings are few to learn from.")
    gaps = [
        (
            Advertiser.objects.filter(industry=""),
            "Advertisers with no industry",
            "It guides a first booking.",
        ),
        (
            Advertiser.objects.filter(latitude=None),
            "Advertisers with no location",
            "Shops buy near their door.",
        ),
        (Face.objects.filter(area=""), "Faces with no area", "It places a face that nobody has booked yet."),
    ]
    return notes + [f"{what}: {count:,}. {why}" for records, what, why in gaps if (count := records.count())]


LEARNER = register(
    Learner(
        name="media",
        title="Media recommendations",
        purpose="Suggests free faces to each advertiser, and likely buyers for the call list.",
        metric="hit_at_3",
        metric_title="Booked face in the first three",
        higher_is_better=True,
        simple_rule="repeat",
        form_titles={
            "default": "DIN with counts (default)",
            "paper": "DIN-NS (the paper's)",
            "din_rs": "DIN-RS",
            "ncf_ns": "NCF-NS",
            "ncf_rs": "NCF-RS",
            "deepfm_ns": "DeepFM-NS",
            "deepfm_rs": "DeepFM-RS",
            "cf_if": "CF-IF",
            "repeat": "Repeat rule",
            "industry_popularity": "Industry popularity",
            "popularity": "Popularity",
        },
        train=train,
        evaluate=evaluate,
        data_mark=data_mark,
        advice=advice,
        on_change=lambda: media_model_changed.send(None),
    )
)
