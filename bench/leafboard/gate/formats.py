"""A check for people and for CI: the terminal, and files of Markdown and JUnit XML."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from rich.console import RenderableType
from rich.text import Text

from leafboard.console.terminal import harmless, percent, shown, table
from leafboard.core.errors import StudyError
from leafboard.core.metrics import LOWER_IS_BETTER
from leafboard.gate.check import Check
from leafboard.store.ownership import Exports
from leafboard_datasets import counted

_LEGEND = (
    "Scores are CCR in percent, unless a row names another metric. Detects is the smallest drop, "
    "in points, that is caught reliably: in that score, and in any one class's recall."
)
_HEADERS = ("Dataset", "Candidate", "Held", "Now", "Change", "Tolerance", "Detects", "In a class")


def terminal_view(check: Check, checked: bool = True) -> Iterator[RenderableType]:
    """The table, and what moved. A baseline that was not `checked` shows only what it holds."""
    kept = [i for i, header in enumerate(_HEADERS) if checked or header not in ("Now", "Change")]
    rows = [[cells[i] for i in kept] for cells in _lines(check)]
    yield table([_HEADERS[i] for i in kept], rows, numeric=_HEADERS[2:])
    yield Text(_LEGEND, style="dim")
    if checked:
        yield from (Text(f"\n{line}") for line in _gains(check))
        yield Text(
            "\n".join(["", *check.failures, _conclusion(check)]),
            "red" if check.failures else "green",
        )


def markdown_text(check: Check | str) -> str:
    """A summary for a pull request, of a check or of why there was none."""
    if isinstance(check, str):
        return f"### leafboard: nothing was checked\n\n{_escaped(check)}\n"
    rows = [[*map(_escaped, cells[:2]), *cells[2:]] for cells in _lines(check)]
    grid = [_HEADERS, ["---"] * 2 + ["--:"] * (len(_HEADERS) - 2), *rows]
    parts = [
        f"### leafboard: {_conclusion(check)}",
        "\n".join(f"- {_escaped(line)}" for line in (*check.failures, *_gains(check))),
        "\n".join(f"| {' | '.join(cells)} |" for cells in grid),
        _LEGEND,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def junit_text(check: Check | str) -> str:
    """A test case for each dataset and candidate, or one error that says why there are none."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="leafboard")
    if isinstance(check, str):
        case = ElementTree.SubElement(suite, "testcase", classname="leafboard", name="data")
        ElementTree.SubElement(case, "error", message=check)
    else:
        for row in check.rows:
            names = {"classname": row.scores[0].dataset, "name": row.scores[0].candidate}
            case = ElementTree.SubElement(suite, "testcase", names)
            if row.failures:
                failure = ElementTree.SubElement(case, "failure", message=row.failures[0])
                failure.text = "\n".join(row.failures)
    for count, tag in {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}.items():
        suite.set(count, str(len(suite.findall(tag))))
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    # XML has no way to write control characters.
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text) + "\n"


def _lines(check: Check) -> Iterator[list[str]]:
    """The cells for each candidate's CCR, and below them any for the metric that ranked it."""
    for row in check.rows:
        classes = [score for score in row.scores if score.recall_of is not None]
        in_a_class = max((score.detects(check.seeds) for score in classes), default=2)
        for index, score in enumerate(row.scores):
            if score.recall_of is not None:
                continue
            now = [row.problem.partition(":")[0], ""]
            if row.movements:
                _, value = moved = row.movements[index]
                change = shown(score.metric, moved.change)
                now = [shown(score.metric, value), "+" * (moved.change >= 0) + change]
            detects = score.detects(check.seeds)
            unseen = detects > score.value and score.metric not in LOWER_IS_BETTER
            yield [
                score.dataset,
                score.candidate + f", {score.name}" * bool(index),
                shown(score.metric, score.value),
                *now,
                shown(score.metric, score.tolerance),
                "none" if unseen else shown(score.metric, detects),
                "" if index else percent(in_a_class) if in_a_class <= 1 else "none",
            ]


def _gains(check: Check) -> list[str]:
    return [
        f"{row.name}: {movement}."
        for row in check.rows
        for movement in row.movements
        if movement.beyond_tolerance and not movement.worse
    ]


def _conclusion(check: Check) -> str:
    return f"Failed: {counted(len(check.failures), 'regression')}." if check.failures else "Passed."


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$!#@])", r"\\\1", " ".join(harmless(text).split()))


class Reports:
    """The files that were asked for. One that would replace another's is refused at once."""

    def __init__(self, junit: Path | None, markdown: Path | None) -> None:
        asked = [(junit, "--junit", junit_text), (markdown, "--markdown", markdown_text)]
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
