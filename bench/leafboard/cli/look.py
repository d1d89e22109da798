"""`leafboard inspect` and `leafboard list`: the commands that train nothing."""

import json
from typing import Annotated

import typer

from leafboard.cli import common
from leafboard.cli.common import command


def inspect(
    data: common.Data,
    label: common.Label = None,
    group: common.Group = None,
    split: common.Split = None,
    bands: common.Bands = None,
    classes: common.Classes = None,
    sheet: common.Sheet = None,
    mask: common.Mask = None,
    white: common.White = None,
    dark: common.Dark = None,
    patch: common.Patch = None,
    vegetation: common.Vegetation = None,
    no_safeguards: common.NoSafeguards = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the facts as JSON.")] = False,
) -> None:
    """Show how a dataset is read: its bands, classes and groups, and any leaks."""
    flags = common.switched_off(locals())
    with command():
        from leafboard.audit.dataset import audited
        from leafboard.audit.precautions import Precautions
        from leafboard.report.inspection import dataset_view
        from leafboard.report.summary import audit_view
        from leafboard.report.terminal import console, say
        from leafboard.study import Reading

        reading = Reading.of(**{name: flags[name] for name in Reading.model_fields})
        dataset = reading.load(data, labelled=False)
        for note in dataset.notes:
            say(note)
        care = Precautions(dataset, dataset.split, reading.safeguards)
        facts = audited(care)
        if as_json:
            typer.echo(json.dumps(facts, indent=2))
        else:
            console().print(*dataset_view(dataset, care.groups, facts), *audit_view(facts))


def list_all() -> None:
    """List the classifiers, presets, steps, backbones, protocols, studies and datasets."""
    with command():
        from leafboard.report.terminal import console, table
        from leafboard.study import PROTOCOLS
        from leafboard.study_file import BUILT_IN_STUDIES, read
        from leafboard_classifiers import PRESETS, entries
        from leafboard_classifiers.photographs.backbone import BACKBONES
        from leafboard_classifiers.preprocessing.chain import CHAINS, STEPS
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
            table(["Step", "Method"], [*steps, ("paper", CHAINS["paper"])]),
            table(["Backbone", "ImageNet weights"], backbones),
            table(["Protocol", "Split"], PROTOCOLS.items()),
            table(["Study", "Comparison"], studies),
            table(["Dataset", "Content"], datasets),
        ):
            console().print(section, "")
