"""Where `leafboard check` writes its reports."""

import os
from collections.abc import Callable
from pathlib import Path

from leafboard.core.errors import StudyError
from leafboard.gate import formats
from leafboard.gate.check import Check
from leafboard.store.ownership import Exports


class Reports:
    """The files that were asked for. One that would replace another's is refused at once."""

    def __init__(self, junit: Path | None, markdown: Path | None) -> None:
        asked = [(junit, "--junit", formats.junit), (markdown, "--markdown", formats.markdown)]
        self._renders: dict[Path, Callable[[Check | str], str]] = {}
        for given, flag, render in asked:
            if given is None:
                continue
            if (path := given.expanduser()) in self._renders:
                raise StudyError(
                    f"--junit and --markdown both name {path}. Give each its own file."
                )
            if not _takes_additions(path):
                Exports(path.parent, "check").claim(path, flag)
            self._renders[path] = render

    def write(self, found: Check | str) -> None:
        """Report a check, or why there was none."""
        for path, render in self._renders.items():
            adds = _takes_additions(path)
            with path.open("ab") if adds else Exports(path.parent, "check").writing(path) as file:
                file.write(b"\n" * (adds and path.stat().st_size > 0) + render(found).encode())


def _takes_additions(path: Path) -> bool:
    """Whether it is the summary of a GitHub Actions step, or a stream such as /dev/stdout."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    is_summary = bool(summary) and Path(str(summary)).resolve() == path.resolve()
    return is_summary or path.is_fifo() or path.is_char_device() or path.parent == Path("/dev")
