"""An upper bound on an episode's profit, for a planner that knows who will pass."""

import numpy as np

from waypost.learning.switching.game import Episode, Market

ROUNDS = 60


def upper_bound(episode: Episode, market: Market) -> float:
    """Put any price on each vehicle's view of each product. No plan earns more than the pairs would by buying
    the views that they like at those prices, plus the slots by selling to the highest bidder.

    Every round's figure is a bound; moving the prices against excess supply makes it tight.
    """
    seen = episode.seen.reshape(-1, episode.seen.shape[-1]).astype(np.float32)
    passes = seen.sum(axis=0)[:, None]
    first_gain = market.profit * market.match
    decay = np.log(np.clip(1 - market.match, 1e-9, 1 - 1e-6))
    prices, best = market.next_gain(passes / market.products), np.inf
    for done in range(ROUNDS):
        # Views whose gain is above their price.
        wanted = np.ceil(np.log((prices + 1e-9) / (first_gain + 1e-9)) / decay).clip(0, passes)
        bids = seen @ prices
        surplus = market.profit * (1 - market.unsold(wanted)) - prices * wanted
        best = min(best, float(surplus.sum() + bids.max(axis=1).sum()))
        offered = market.new_views(seen, bids.argmax(axis=1))
        step = 0.15 / np.sqrt(1 + done) * np.tanh((wanted - offered) / 2)
        prices = (prices * np.exp(step)).astype(np.float32)
    return best
