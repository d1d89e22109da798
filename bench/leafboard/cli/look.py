"""`leafboard inspect`, `list` and `cache`: the commands that train nothing."""

import json
from typing import Annotated, Any

import typer

from leafboard.cli.common import Data, command
from leafboard_datasets import ReadingOptions


@command(ReadingOptions)
def inspect(
    data: Data,
    as_json: Annotated[bool, typer.Option("--json", help="Print the facts as JSON.")] = False,
    **flags: Any,
) -> None:
    """Show how a dataset is read: its bands, classes and groups, and any leaks."""
    from leafboard.audit.dataset import audited
    from leafboard.audit.precautions import Precautions
    from leafboard.console.terminal import console, say
    from leafboard.core.study import Study
    from leafboard.report.summary import audit_view, dataset_view

    study = Study.of(data=data, **flags)
    dataset = study.load(data, labelled=False)
    for note in dataset.notes:
        say(note)
    care = Precautions(dataset, dataset.split, study.safeguards)
    facts = audited(care)
    if as_json:
        typer.echo(json.dumps(facts, indent=2))
    else:
        console().print(*dataset_view(dataset, care.groups, facts), *audit_view(facts))


@command()
def list_all() -> None:
    """List the classifiers, presets, steps, backbones, protocols, studies and datasets."""
    from leafboard.console.terminal import console, table
    from leafboard.core.options import PROTOCOLS
    from leafboard.core.study_file import BUILT_IN_STUDIES, read
    from leafboard_classifiers import BACKBONES, CHAINS, PRESETS, STEPS, entries
    from leafboard_datasets import BUILT_IN

    classifiers = [(e.name, e.family, e.input, e.summary) for e in entries().values()]
    presets = {name: ", ".join(members) for name, members in PRESETS.items()}
    steps = [(":".join([n, *map(str.upper, s.arguments)]), s.summary) for n, s in STEPS.items()]
    backbones = [(n, b.repository or "keras.applications") for n, b in BACKBONES.items()]
    studies = [(name, read(name)["description"]) for name in BUILT_IN_STUDIES]
    datasets = [(name, f"{d.description}; {d.credit}") for name, d in BUILT_IN.items()]
    for section in (
        table(["Classifier", "Family", "Input", "Method"], classifiers),
        table(["Preset", "Classifiers"], [*presets.items(), ("all", "every one above")]),
        table(
            ["Step", "Method"], [*steps, ("paper", CHAINS["paper"]), ("auto", "chosen by tuning")]
        ),
        table(["Backbone", "ImageNet weights"], backbones),
        table(["Protocol", "Split"], PROTOCOLS.items()),
        table(["Study", "Comparison"], studies),
        table(["Dataset", "Content"], datasets),
    ):
        console().print(section, "")


@command()
def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete what it holds.")] = False,
) -> None:
    """Show or clear the cache of finished trials, compiled networks and feature maps.

    LEAFBOARD_CACHE names another folder for it.
    """
    from leafboard.store.cache import contents
    from leafboard_datasets import cache_folder, counted

    typer.echo(cache_folder())
    nouns = {"trials": "trial", "compiled": "compiled program", "maps": "feature map"}
    for part, files in contents().items():
        size = sum(file.stat().st_size for file in files) / 1e6
        for file in files if clear else ():
            file.unlink(missing_ok=True)
        verb = "Deleted " if clear else ""
        typer.echo(f"{verb}{counted(len(files), nouns[part])}, {size:.1f} MB")
