"""Roadside switching: profit against the rules, training against TorchRL, and one live slice."""

from pathlib import Path


def run(data: Path | None) -> dict[str, float]:
    from benchmarks.switching import live, peer, profit
    from benchmarks.switching.city import load_city

    city = load_city(data)
    return profit.measure(city) | peer.measure(city) | live.measure(city)
