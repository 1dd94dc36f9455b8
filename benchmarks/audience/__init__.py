"""The audience forecast beside its peers: Chronos-2, LightGBM, xLearn and modern-fm.

Also the schedule beside its bound.
"""

from pathlib import Path


def run(data: Path | None) -> dict[str, float]:
    from benchmarks.audience import scheduling

    # Before the peers load: a new process inherits this one's peak memory as its own.
    schedule = scheduling.measure(data)
    from benchmarks.audience import accuracy, speed

    return speed.measure_training() | speed.measure_grid() | accuracy.measure(data) | schedule
