"""Study files: the settings of `leafboard run` in TOML, your own or built in."""

import os
import tomllib
from pathlib import Path
from typing import Any

from leafboard.core.errors import StudyError
from leafboard.core.options import FOLDED, PATHS
from leafboard.core.study import Options, Study, comma_list
from leafboard_classifiers import with_file_moved
from leafboard_datasets import BUILT_IN, suggestion, with_label_file_moved

BUILT_IN_STUDIES = {
    path.stem: path for path in sorted((Path(__file__).parents[1] / "studies").glob("*.toml"))
}


def resolve(file: str | os.PathLike[str] | None, given: dict[str, Any]) -> tuple[Study, Options]:
    """A study and its options. What is `given`, and not None, overrides the file."""
    given = {name: value for name, value in given.items() if value is not None}
    stored = {} if file is None else read(file)
    stored.pop("description", None)
    # With other models, the file's settings apply only where they can.
    layer = {
        "optional_settings" if "models" in given else "file_settings": stored.pop("settings", {})
    }
    if given.get("protocol", "kfold") not in FOLDED:
        stored.pop("folds", None)
    if "folds" in given and stored.get("protocol") not in FOLDED:
        stored.pop("protocol", None)
    if "backbone" in given:
        stored.pop("weights", None)
    values = stored | given
    if "data" not in values:
        raise StudyError(
            "There is no data to run on. Give a file, or try: leafboard run indian-pines"
        )
    options = {name: values.pop(name) for name in Options.model_fields if name in values}
    return Study.of(**values, **layer), Options.of(**options)


def read(file: str | os.PathLike[str]) -> dict[str, Any]:
    """A file's checked settings, with its paths made usable from the working directory."""
    path = BUILT_IN_STUDIES.get(str(file), Path(file).expanduser())
    if not path.is_file():
        raise StudyError(
            f'There is no study "{file}".{suggestion(str(file), BUILT_IN_STUDIES)} '
            "Give a TOML file, or a name from `leafboard list`."
        )
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        stored = {name.replace("-", "_"): value for name, value in stored.items()}
        stored |= {"train_size": _with_none(stored["train_size"])} if "train_size" in stored else {}
        if isinstance(stored.get("group"), list):
            stored["group"] = ",".join(map(str, stored["group"]))
        _check(stored)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StudyError(f"{file} is not TOML in UTF-8: {error}.") from None
    except StudyError as error:
        raise StudyError(f"{file}: {error}") from None
    return _anchored(stored, path.parent)


def _check(stored: dict[str, Any]) -> None:
    known = {*Study.model_fields, *Options.model_fields, "description"} - {
        "file_settings",
        "optional_settings",
    }
    for name in stored.keys() - known:
        raise StudyError(f'There is no setting "{name}".{suggestion(name, known)}')
    Options.of(**{name: value for name, value in stored.items() if name in Options.model_fields})
    own = {name: value for name, value in stored.items() if name in Study.model_fields}
    study = Study.of(**{"data": ["any"], **own})
    if not all(isinstance(name, str) for name in (*study.data, *study.models)):
        raise StudyError("data and models must be names in quotes.")


def _anchored(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    def anchor(path: str) -> str:
        return str(folder / Path(path).expanduser())

    changes: dict[str, Any] = {}
    if "data" in stored:
        sources = stored["data"] if isinstance(stored["data"], list) else [stored["data"]]
        changes["data"] = [source if source in BUILT_IN else anchor(source) for source in sources]
    if "label" in stored:
        changes["label"] = with_label_file_moved(stored["label"], anchor)
    if "models" in stored:
        changes["models"] = [with_file_moved(name, anchor) for name in comma_list(stored["models"])]
    changes |= {name: anchor(stored[name]) for name in ("out", *PATHS) if name in stored}
    changes["settings"] = {
        with_file_moved(key, anchor): {name: _with_none(value) for name, value in values.items()}
        for key, values in stored.get("settings", {}).items()
    }
    return stored | changes


def _with_none(value: Any) -> Any:
    """TOML has no null, so "none" stands for it."""
    if isinstance(value, list):
        return [_with_none(item) for item in value]
    return None if isinstance(value, str) and value.lower() == "none" else value
