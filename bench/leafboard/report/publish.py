"""Drawing a result's figures and writing its page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from leafboard.core.errors import StudyError
from leafboard.execute.pool import default_jobs, in_workers
from leafboard.report.figures.canvas import Chart
from leafboard.report.figures.catalogue import OF_A_DATASET, OF_ALL, rendered, styled
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import Looks
from leafboard.report.page.render import Picture, render
from leafboard.score.scored import Scored
from leafboard.store.drawn import OVERALL, Drawn
from leafboard_datasets import suggestion

Makers = dict[str, Callable[[], Chart | None]]
# Starting a worker takes about as long as drawing one.
_DATASETS_FOR_A_WORKER = 2


def publish(result: Scored, folder: Path, jobs: int | None) -> Path:
    """Write every figure as PNG and PDF, and the page that holds them."""
    cards, drawn = _scorecards(result), Drawn(folder, list(result.run.truths))
    tasks = [
        (_of_dataset(card), drawn.figures / stem, [card])
        for card, stem in zip(cards, drawn.stems, strict=True)
    ]
    if (jobs := min(jobs or default_jobs(0), len(cards) // _DATASETS_FOR_A_WORKER)) > 1:
        done = dict(in_workers(_drawn, tasks, jobs))
        parts = [done[index] for index in range(len(tasks))]
    else:
        parts = [_drawn(*task) for task in tasks]
    parts.append(_drawn(_of_all(result, cards), drawn.figures / OVERALL, cards))
    contents = {path: content for files, _ in parts for path, content in files.items()}
    pictures = [own for _, own in parts]
    contents[drawn.page] = render(result, cards, pictures).encode()
    drawn.replace(contents)
    return drawn.page


def one_figure(result: Scored, name: str, dataset: str | None) -> Figure:
    """The figure of that name."""
    cards, names = _scorecards(result), [*OF_A_DATASET, *OF_ALL]
    if name not in names:
        raise StudyError(
            f'There is no figure "{name}".{suggestion(name, names)} '
            f"The figures: {', '.join(names)}."
        )
    chosen = [card for card in cards if dataset in (None, card.truth.name)]
    if name in OF_A_DATASET and len(chosen) != 1:
        raise StudyError(f"dataset must be one of {list(result.run.truths)}, not {dataset!r}.")
    make = (_of_all(result, cards) if name in OF_ALL else _of_dataset(chosen[0])).get(name)
    with styled(cards):
        chart = make() if make else None
    if chart is None:
        raise StudyError(f'This run holds nothing to draw "{name}" from.')
    return chart.figure


def _drawn(
    makers: Makers, stem: Path, cards: list[Scorecard]
) -> tuple[dict[Path, bytes], list[Picture]]:
    """The files of these figures, and their pictures for the page."""
    contents, pictures = dict[Path, bytes](), []
    with styled(cards):
        for name, make in makers.items():
            if chart := make():
                png, pdf = (Path(f"{stem}-{name}.{end}") for end in ("png", "pdf"))
                contents |= {path: rendered(chart.figure, path) for path in (png, pdf)}
                pictures.append(Picture.of(chart, png, contents[png]))
    return contents, pictures


def _scorecards(result: Scored) -> list[Scorecard]:
    looks, tables = Looks(result.run.manifest["rows"]), (result.leaderboard, result.per_class)
    return [
        Scorecard(standings, looks, *(t[t["dataset"] == standings.truth.name] for t in tables))
        for standings in result.standings
    ]


def _of_dataset(card: Scorecard) -> Makers:
    return {name: partial(draw, card) for name, draw in OF_A_DATASET.items() if card.ranked}


def _of_all(result: Scored, cards: list[Scorecard]) -> Makers:
    if result.summary is None:
        return {}
    return {name: partial(draw, cards, result.summary) for name, draw in OF_ALL.items()}
