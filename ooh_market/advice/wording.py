"""The advice's reasons, in an operator's words."""

from ooh_market.advice.models import Month
from waypost.learning.yields.advice import TRIAL, Advice, Move
from waypost.learning.yields.response import Response

TOO_LITTLE = "Advice needs three whole months of sales. Import your past contracts, or come back then."
MARKED_SEASON = 0.15
WHY = {
    Move.RAISE: "At this rate it sells so easily that a higher one should earn more.",
    Move.CUT: "At this rate it stays empty so often that a lower one should earn more.",
    Move.TRY_DEARER: "It was drawn for a small trial at a higher rate, to see how buyers respond.",
    Move.TRY_CHEAPER: "It was drawn for a small trial at a lower rate, to see how buyers respond.",
}


def of_response(response: Response) -> str:
    trial = f"a trial of {TRIAL:.0%} up or down on about half of the faces, drawn by lot"
    if response.is_measured:
        value, error = response.elasticity
        low, high = (round(100 * (1 - 1.1 ** -max(value + side * 2 * error, 0))) for side in (-1, 1))
        return (
            f"Changes of rate on {response.faces:,} faces show how buyers respond to price: "
            f"10% on a rate loses between {low}% and {high}% of new bookings."
        )
    if response.is_known:
        return (
            "Among like faces the dearer ones sell less, so rates that stand out are moved toward the rest. "
            f"History does not yet show how strongly buyers respond, so for the others it suggests {trial}."
        )
    return f"Your history does not yet show how buyers respond to price, so the only suggestion is {trial}."


def of_face(found: Advice, row: int, months: list[Month], moves: set[Move], was_applied: bool) -> str:
    occupancy, nearby = found.occupancy[row], found.nearby[row]
    record = f"It was sold for {occupancy:.0%} of" if occupancy else "It was not sold in"
    sentences = [f"{record} the past year, and its neighbours for {nearby:.0%}."]
    if moves >= {Move.RAISE, Move.CUT}:
        sentences.append("Some of these months would sell at a higher rate, and others need a lower one.")
    elif moves:
        sentences.append(WHY[min(moves)] if len(moves) == 1 else "It was drawn for a small trial each way.")
    elif not any(month.rate for month in months):
        sentences.append("It has no rate to advise on.")
    elif not any(month.unsold for month in months):
        sentences.append("It is sold for all of these months.")
    elif found.move[row].any():
        sentences.append("Its floor, or rates that you set by the day, leave no room for a change.")
    elif was_applied:
        sentences.append("It has its advised rates already.")
    elif found.response.is_measured:
        sentences.append("Nothing shows that another rate would earn more.")
    else:
        sentences.append("It keeps its rate, so that the trial has something to compare with.")
    seasons = [(season, month) for season, month in zip(found.season, months, strict=True) if month.unsold]
    season, month = max(seasons, key=lambda each: abs(each[0]), default=(0, months[0]))
    if abs(season) > MARKED_SEASON and found.backtest and found.backtest.is_no_worse:
        sentences.append(f"{month.first:%B} is usually {'busy' if season > 0 else 'quiet'}.")
    return " ".join(sentences)
