"""What an operator reads about a choice."""

from waypost.learning.switching.reasons import Reason

REASONS = {
    Reason.QUIET: "Hardly any tracked vehicle is expected",
    Reason.BEST_MATCH: "Suits the coming vehicles best",
    Reason.FRESH: "They have often seen the ad that suits them best",
    Reason.COORDINATED: "They are likely to see the better-suited ad elsewhere",
    Reason.OWED: "Its contract is owed plays this hour",
}
