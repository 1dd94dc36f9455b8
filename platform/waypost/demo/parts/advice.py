"""Price advice and the call list, worked out from the market's two years."""

from ooh_market.advice import advising
from ooh_market.calls import finding
from waypost.demo.context import Demo

ORDER = 90


def seed_history(demo: Demo) -> None:
    advising.store(*advising.work_out(demo.today))
    finding.store(finding.find_calls(demo.today))
