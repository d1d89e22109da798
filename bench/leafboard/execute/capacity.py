"""How many workers this machine can carry."""

from collections.abc import Iterator
from pathlib import Path

import psutil
from loky import cpu_count

# A worker with JAX and Keras loaded, and the copies of the data that a fit makes.
_WORKER_BYTES = 2**30
_COPIES_OF_DATA = 6
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def default_jobs(data_bytes: int) -> int:
    """One worker for each core, as far as the memory of the machine and its container allows."""
    free = min(psutil.virtual_memory().available, *_left_in_container(), 2**62)
    return max(1, min(int(cpu_count()), free // (_WORKER_BYTES + _COPIES_OF_DATA * data_bytes)))


def _left_in_container() -> Iterator[int]:
    """Each memory limit on our control group and those above it, less what this process holds."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for _, controllers, path in (line.split(":", 2) for line in lines):
        group = Path(path.lstrip("/"))
        root, name = (
            (_CGROUPS / "memory", "memory.limit_in_bytes")
            if controllers
            else (_CGROUPS, "memory.max")
        )
        for file in (root / folder / name for folder in (group, *group.parents)):
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                yield int(limit) - psutil.Process().memory_info().rss
