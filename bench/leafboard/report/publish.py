"""Drawing a result's figures and writing its page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from leafboard.errors import StudyError
from leafboard.execute.capacity import default_jobs
from leafboard.execute.chores import in_workers
from leafboard.report.figures.canvas import Chart
from leafboard.report.figures.catalogue import OF_A_DATASET, OF_ALL, rendered, styled
from leafboard.report.figures.sheet import Sheet
from leafboard.report.figures.style import Looks
from leafboard.report.page.render import Picture, render
from leafboard.store.drawn import OVERALL, Drawn
from leafboard_classifiers.errors import did_you_mean

if TYPE_CHECKING:
    from leafboard.result import Result

Makers = dict[str, Callable[[], Chart | None]]
# Starting a worker takes about as long as drawing one.
_DATASETS_FOR_A_WORKER = 2


def publish(result: "Result", folder: Path, jobs: int | None) -> Path:
    """Write every figure as PNG and PDF, and the page that holds them."""
    sheets, drawn = _sheets(result), Drawn(folder, list(result.run.truths))
    tasks = [
        (_of_dataset(sheet), drawn.figures / stem, [sheet])
        for sheet, stem in zip(sheets, drawn.stems, strict=True)
    ]
    if (jobs := min(jobs or default_jobs(0), len(sheets) // _DATASETS_FOR_A_WORKER)) > 1:
        done = dict(in_workers(_drawn, tasks, jobs))
        parts = [done[index] for index in range(len(tasks))]
    else:
        parts = [_drawn(*task) for task in tasks]
    parts.append(_drawn(_of_all(result, sheets), drawn.figures / OVERALL, sheets))
    contents = {path: content for files, _ in parts for path, content in files.items()}
    pictures = [own for _, own in parts]
    contents[drawn.page] = render(result, sheets, pictures).encode()
    drawn.replace(contents)
    return drawn.page


def one_figure(result: "Result", name: str, dataset: str | None) -> Figure:
    """The figure of that name."""
    sheets, names = _sheets(result), [*OF_A_DATASET, *OF_ALL]
    if name not in names:
        raise StudyError(
            f'There is no figure "{name}".{did_you_mean(name, names)} '
            f"The figures: {', '.join(names)}."
        )
    chosen = [sheet for sheet in sheets if dataset in (None, sheet.truth.name)]
    if name in OF_A_DATASET and len(chosen) != 1:
        raise StudyError(f"dataset must be one of {list(result.run.truths)}, not {dataset!r}.")
    make = (_of_all(result, sheets) if name in OF_ALL else _of_dataset(chosen[0])).get(name)
    with styled(sheets):
        chart = make() if make else None
    if chart is None:
        raise StudyError(f'This run holds nothing to draw "{name}" from.')
    return chart.figure


def _drawn(
    makers: Makers, stem: Path, sheets: list[Sheet]
) -> tuple[dict[Path, bytes], list[Picture]]:
    """The files of these figures, and their pictures for the page."""
    contents, pictures = dict[Path, bytes](), []
    with styled(sheets):
        for name, make in makers.items():
            if chart := make():
                png, pdf = (Path(f"{stem}-{name}.{end}") for end in ("png", "pdf"))
                contents |= {path: rendered(chart.figure, path) for path in (png, pdf)}
                pictures.append(Picture.of(chart, png, contents[png]))
    return contents, pictures


def _sheets(result: "Result") -> list[Sheet]:
    looks, tables = Looks(result.run.manifest["rows"]), (result.leaderboard, result.per_class)
    return [
        Sheet(standings, looks, *(t[t["dataset"] == standings.truth.name] for t in tables))
        for standings in result.standings
    ]


def _of_dataset(sheet: Sheet) -> Makers:
    return {name: partial(draw, sheet) for name, draw in OF_A_DATASET.items() if sheet.ranked}


def _of_all(result: "Result", sheets: list[Sheet]) -> Makers:
    if result.summary is None:
        return {}
    return {name: partial(draw, sheets, result.summary) for name, draw in OF_ALL.items()}
