"""The command that runs a stored study again."""

from collections.abc import Iterator
from typing import Any

from leafboard.core.options import PATHS
from leafboard.core.portable import command_line
from leafboard.core.study import Study
from leafboard.report.paths import pathless
from leafboard_datasets import with_label_file_moved


def settings_of(manifest: dict[str, Any]) -> dict[str, Any]:
    """The study's settings, with files by their name alone."""
    study: dict[str, Any] = manifest["study"]
    files = {name: pathless(study.get(name)) for name in ("data", "models", *PATHS)}
    return study | files | {"label": with_label_file_moved(study["label"], pathless)}


def command(manifest: dict[str, Any]) -> str | None:
    """A shell command, unless the study had parts that only Python can give."""
    study, rows = settings_of(manifest), manifest["rows"]
    given = [*study["data"], *study["models"], study["label"], study["group"], study["split"]]
    in_memory = any(isinstance(part, dict) for part in given) or not all(r["source"] for r in rows)
    in_memory |= None in study["train_size"] and len(study["train_size"]) > 1
    if in_memory or len(study["tune"]) > 1:
        return None
    flags = [_flag(name.replace("_", "-"), value) for name, value in _flags(study, rows)]
    # On one line, since each shell continues a line in its own way.
    return " ".join([f"leafboard run {command_line(study['data'])}", *flags])


def _flag(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name} {command_line([value])}"


def _flags(study: dict[str, Any], rows: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    for name, field in Study.model_fields.items():
        value = field.default if study.get(name) is None else study[name]
        if name == "merge":
            yield from ((name, f"{new}={','.join(old)}") for new, old in value.items())
        elif name != "data" and (value != field.default or name == "seed"):
            values = value if isinstance(value, list) else [value]
            yield name, values[0] if len(values) == 1 else ",".join(map(str, values))
    if any(chains := dict.fromkeys(study.get("chains") or (row["preprocess"] for row in rows))):
        yield from (("preprocess", chain or "none") for chain in chains)
    tried: dict[str, dict[str, None]] = {}
    for row in rows:
        for name, literal in row["set"].items():
            tried.setdefault(f"{row['source']}.{name}", {})[literal] = None
    for setting, literals in tried.items():
        text = ",".join(literals)
        # A list by itself would be read as a grid.
        yield "set", f"{setting}={text if len(literals) == 1 and text[0] != '[' else f'[{text}]'}"
