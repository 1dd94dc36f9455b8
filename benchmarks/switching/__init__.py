"""Roadside switching: profit against the rules, training against TorchRL, and one live slice."""

from pathlib import Path


def run(data: Path | None) -> dict[str, float]:
    from benchmarks.switching import live, paper, peer, profit, signs
    from benchmarks.switching.city import load_city

    city = load_city(data)
    figures = profit.measure(city) | paper.measure(city) | peer.measure(city)
    return figures | signs.measure(city, data) | live.measure(city)
