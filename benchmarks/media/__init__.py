"""The served DIN beside torch-rechub's, at 61 and at 5,000 faces."""

from pathlib import Path

from benchmarks.media.histories import fcc_orders, simulated


def run(data: Path | None) -> dict[str, float]:
    from benchmarks.media.speed import measure

    ledgers = [fcc_orders(data, names=True) if data else simulated(61, 532, 2657), simulated(5000, 532, 2657)]
    by_size = {len(ledger.faces): measure(ledger) for ledger in ledgers}
    ratios = [name for name in by_size[5000] if "_vs_" in name]
    return {name: min(figures[name] for figures in by_size.values()) for name in ratios} | {
        f"{name}_at_{size}": value for size, figures in by_size.items() for name, value in figures.items()
    }
