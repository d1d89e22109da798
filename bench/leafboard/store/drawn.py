"""The report's files, and telling them from the user's own.

Each holds a signature made from its name. So a copy under another name, or a file of that name
from elsewhere, is the user's, and is neither replaced nor deleted.
"""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from leafboard.store.files import replacing

PAGE = "report.html"
OVERALL = "summary"
# Release 0.1 drew these two, and signed neither.
_UNSIGNED = ("leaderboard.png", "confusion.png")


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

    def replace(self, contents: dict[Path, bytes]) -> list[Path]:
        """Write these files, and delete our others. Returns the user's that were in the way."""
        ours = self._ours()
        theirs = [path for path in contents if path.exists() and path not in ours]
        for path in contents.keys() - theirs:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(contents[path])
        for path in ours - contents.keys():
            path.unlink(missing_ok=True)
        return theirs

    def _ours(self) -> set[Path]:
        found = [path for stem in (*self.stems, OVERALL) for path in self.figures.glob(f"{stem}-*")]
        unsigned = {self.figures / f"{stem}-{end}" for stem in self.stems for end in _UNSIGNED}
        return {
            path
            for path in (self.page, *found)
            if path.is_file()
            and path.suffix in (".png", ".pdf", ".html")
            and (path in unsigned or signature(path).encode() in path.read_bytes())
        }


def signature(path: Path) -> str:
    """What a file of ours says of its maker."""
    return f"leafboard {hashlib.sha256(path.name.encode()).hexdigest()[:12]}"
