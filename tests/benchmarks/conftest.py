"""Benchmarks measure and never fail on speed. Each notes its figure for the closing summary."""

import os

import pytest
from threadpoolctl import threadpool_limits

FIGURES = {}
# Unlike a test, a benchmark has the machine to itself.
os.environ.pop("LOKY_MAX_CPU_COUNT", None)


@pytest.fixture
def timed(benchmark):
    """Time `work` on one thread, and note the best round divided by `per`."""

    def time(group, name, work, rounds=3, per=1, warm=True):
        benchmark.group = group
        with threadpool_limits(1):
            result = benchmark.pedantic(work, rounds=rounds, warmup_rounds=int(warm))
        FIGURES.setdefault(group, {})[name] = benchmark.stats["min"] / per
        return result

    return time


@pytest.fixture
def figures():
    return FIGURES


def pytest_terminal_summary(terminalreporter):
    for group, figures in FIGURES.items():
        terminalreporter.section(group)
        for name, value in figures.items():
            ratio = f"{value / figures['leafboard']:8.2f}x" if "leafboard" in figures else ""
            terminalreporter.line(f"{name:46}{value:10.3f}{ratio}")
