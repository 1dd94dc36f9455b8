"""The audience forecast beside LightGBM, xLearn and modern-fm, and the schedule beside its bound."""

from pathlib import Path


def run(data: Path | None) -> dict[str, float]:
    # Here, so that the tests and the scheduler's own process do not load the peers.
    from benchmarks.audience import accuracy, scheduling, speed

    return speed.measure_training() | speed.measure_grid() | accuracy.measure(data) | scheduling.measure(data)
