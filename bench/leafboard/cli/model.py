"""`leafboard fit` and `leafboard predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leafboard.cli import common
from leafboard.cli.common import Data, Texts, command, option
from leafboard.cli.parsing import parse_settings

if TYPE_CHECKING:
    import pandas as pd
    from rich.table import Table


def fit(
    data: Data,
    model: Annotated[str, option("NAME", "A name, module:Class or file.py:Class.", "--model")],
    out: Annotated[Path, option("FILE", "Where the model goes, such as rust.leafboard.")],
    label: common.Label = None,
    group: common.Group = None,
    split: Annotated[
        str | None, option("COL", "A split's column. All its parts are trained on.", "--split")
    ] = None,
    bands: common.Bands = None,
    classes: common.Classes = None,
    sheet: common.Sheet = None,
    mask: common.Mask = None,
    white: common.White = None,
    dark: common.Dark = None,
    patch: common.Patch = None,
    vegetation: common.Vegetation = None,
    no_safeguards: common.NoSafeguards = False,
    bands_of: Annotated[
        str | None, option("DATA", "Train on the bands of this data, which the model is for.")
    ] = None,
    assignments: Annotated[Texts, option("MODEL.PARAM=VALUE", "Change a setting.", "--set")] = None,
    preprocess: Annotated[Texts, option("STEP,STEP", 'A chain of steps, or "paper".')] = None,
    augment: Annotated[int | None, option("N", "Add N blends for each spectrum.")] = None,
    validation: Annotated[
        float | None, option("SHARE", "For models that validate. Default: 0.1.")
    ] = None,
    backbone: Annotated[
        str | None, option("NAME[:SIZE]", "For photographs: the pretrained network.")
    ] = None,
    weights: common.Weights = None,
    seed: Annotated[int | None, option("N", "Seeds the model. Default: 0.")] = None,
) -> None:
    """Train one classifier on all the data, and save it with its preprocessing.

    Exits with 1 if the training failed, and with 2 on bad input.
    """
    flags = common.switched_off(locals())
    with command():
        from leafboard.report.terminal import say
        from leafboard.saved.fitting import TrainingError, fit_study
        from leafboard.study import Study

        flags["settings"] = parse_settings(flags.pop("assignments") or [])
        flags["models"] = flags.pop("model")
        del flags["out"], flags["bands_of"]
        try:
            fit_study(Study.of(**flags), out, progress=True, bands_of=bands_of)
        except TrainingError as error:
            say(str(error), style="red")
            raise typer.Exit(1) from None


def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A model from `leafboard fit`.")],
    data: Data,
    out: Annotated[Path, option("CSV", "Where the predictions go. A cube's map goes beside it.")],
    trust: Annotated[
        Texts, option("MODULE:CLASS", "Let the model use this plug-in, and so run its code.")
    ] = None,
    scale: Annotated[
        float | None, option("FACTOR", "Multiply the values first: 100 makes fractions percent.")
    ] = None,
    bands: common.Bands = None,
    sheet: common.Sheet = None,
    mask: Annotated[
        Path | None, option("FILE", "Classify only the pixels that this mask marks.", "--mask")
    ] = None,
    white: common.White = None,
    dark: common.Dark = None,
    patch: common.Patch = None,
    vegetation: common.Vegetation = None,
    weights: Annotated[
        Path | None,
        option("FILE", "For photographs: the backbone's weights, offline.", "--weights"),
    ] = None,
) -> None:
    """Classify new samples with a saved model, or map a cube."""
    flags = dict(locals())
    with command():
        from leafboard.report.terminal import console, say
        from leafboard.saved.model import load_model

        model = load_model(flags.pop("file"), flags.pop("trust") or ())
        say(f"The model is {model}.")
        console().print(_counts(model.predict(**flags)))


def _counts(predictions: "pd.DataFrame") -> "Table":
    from leafboard.report.terminal import table

    far = predictions.groupby("predicted", observed=False)["far"]
    rows = [
        (name, f"{count:,}", f"{flagged:,}")
        for (name, count), flagged in zip(far.count().items(), far.sum(), strict=True)
    ]
    return table(["Class", "Samples", "Far"], rows, numeric=["Samples", "Far"])
