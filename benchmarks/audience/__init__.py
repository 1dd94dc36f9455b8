"""The audience forecast beside LightGBM, xLearn and modern-fm, and the schedule beside its bound."""

from pathlib import Path

from benchmarks.audience import accuracy, speed


def run(data: Path | None) -> dict[str, float]:
    return speed.measure_training() | speed.measure_grid() | accuracy.measure(data)
