"""The names of the report's files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from leafboard.store.ownership import Exports

PAGE = "report.html"
OVERALL = "summary"


class Drawn:
    """The page and the figures of some datasets, in one folder.

    Attributes:
        stems: How each dataset's file names begin. They are safe and distinct.
    """

    def __init__(self, folder: Path, datasets: Sequence[str]) -> None:
        self.page, self.figures = folder / PAGE, folder / "figures"
        stems = [re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "data" for name in datasets]
        if len({stem.lower() for stem in stems}) < len(stems):
            stems = [f"{stem}-{number}" for number, stem in enumerate(stems, start=1)]
        self.stems = stems
        self._exports = Exports(folder, "report")

    def present(self) -> list[Path]:
        """The files that are named like these, whoever wrote them."""
        names = [f"{stem}-*.{end}" for stem in (*self.stems, OVERALL) for end in ("png", "pdf")]
        found = {self.page, *(path for name in names for path in self.figures.glob(name))}
        return sorted(path for path in found if path.is_file())

    def replace(self, contents: Mapping[Path, bytes]) -> None:
        """Write these files, and delete our others."""
        self._exports.write_all(contents)
        for path in set(self.present()).intersection(self._exports.unchanged()) - contents.keys():
            path.unlink(missing_ok=True)
