"""A folder of scans or photographs: a folder for each class, perhaps with one for each group."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from leafboard_datasets.core.dataset import naturally_sorted
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import part_called
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, key, listed, quoted
from leafboard_datasets.readers.folders.sample_files import HOW_TO_LABEL
from leafboard_datasets.readers.instruments.collection import read_files
from leafboard_datasets.readers.instruments.formats import KNOWN, format_of
from leafboard_datasets.readers.photographs.collection import read_photos
from leafboard_datasets.readers.photographs.photo import has_photo_suffix, is_photo

MAX_FILES = 200_000

_STRAYS = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")
_MASK_FOLDER = re.compile(r"(?i)(^|/)(masks?|annotations|segmentations?)/")
_MASK_NAME = re.compile(r"(?i)(.+)[ _.-](mask|gt|seg)")
# Folders that say what their files are, and nothing of their class or group.
_KIND = re.compile(r"images?|imgs?|photos?|photographs|pictures")


def read_folder(folder: Path) -> Table:
    """The spectra below a folder, or its photographs, with the folders' names as their roles."""
    paths = _list(folder)
    formats = {name: ending for name, path in paths.items() if (ending := format_of(path))}
    # Text files beside an instrument's own are exports of those.
    scans = [name for name, ending in formats.items() if ending != ".txt"]
    if not scans and 2 * len(formats) >= sum(map(has_photo_suffix, paths.values())):
        scans = [*formats]
    # Scans in classes' folders are the data, whatever pictures document them.
    photos = [] if any("/" in name for name in scans) else _photos(paths)
    of_photos = bool(photos) and (not scans or any("/" in name for name in photos))
    if not (names := photos if of_photos else scans):
        raise DataError(
            f"{folder} is a folder without photographs or instrument files ({KNOWN}). Name a "
            "table or a cube itself, or list several cubes in a manifest."
        )
    facts, notes = folder_roles(folder, names)
    if others := naturally_sorted(set(paths) - set(names)):
        kind = "other than photographs" if of_photos else "that no instrument wrote"
        notes.append(f"Left out {counted(len(others), 'file')} {kind}: {listed(others, most=4)}.")
    given = _legible(folder.resolve().name), facts, [paths[name] for name in names], names
    table = read_photos(*given) if of_photos else read_files(*given, 0, [formats[n] for n in names])
    return replace(
        table,
        name=table.source,
        group=facts.columns.tolist().index("subfolder") if "subfolder" in facts else table.group,
        unlabelled=None if "label" in facts else HOW_TO_LABEL,
        notes=(*notes, *table.notes),
    )


def _list(folder: Path) -> dict[str, Path]:
    """Every file, in order, under its path from the folder."""
    found = list(islice(_walk(folder, above=()), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise DataError(f"{folder} holds more than the limit of {MAX_FILES:,} files. Keep fewer.")
    paths = {_legible(path.relative_to(folder).as_posix()): path for path in found}
    return {name: paths[name] for name in naturally_sorted(paths)}


def _legible(name: str) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _photos(paths: dict[str, Path]) -> list[str]:
    """The images that are not masks: in a folder of those, or named after another image."""
    images = {n: n.removesuffix(path.suffix) for n, path in paths.items() if is_photo(path)}
    stems = set(images.values())
    return [
        name
        for name, stem in images.items()
        if not _MASK_FOLDER.search(name)
        and not ((mask := _MASK_NAME.fullmatch(stem)) and mask[1] in stems)
    ]


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Every file but the system's own. Links are followed, unless they lead in a circle."""
    above = (*above, folder.resolve())
    for entry in os.scandir(folder):
        path = Path(entry.path)
        if entry.name.startswith(".") or entry.name.lower() in _STRAYS:
            continue
        if not entry.is_dir():
            yield path
        elif path.resolve() not in above:
            yield from _walk(path, above)


def folder_roles(folder: Path, names: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns path, split, label and subfolder, as far as they exist; and notes."""
    above = ([p for p in name.split("/")[:-1] if not _KIND.fullmatch(p.lower())] for name in names)
    levels = pd.DataFrame([dict(enumerate(parts)) for parts in above]).fillna("")
    roles, notes = ["label", "subfolder"], []
    while levels.shape[1] > 1 and levels[0].nunique() == 1 and all(levels[1]):
        notes.append(f"Took the classes from inside the one folder {quoted(levels[0][0])}.")
        levels = levels.iloc[:, 1:].set_axis(range(levels.shape[1] - 1), axis=1)
    for depth in range(min(levels.shape[1], 2)):
        if parts := _split(folder, set(levels[depth]) - {""}):
            levels[depth] = levels[depth].replace(parts)
            roles.insert(depth, "split")
            break
    facts = pd.DataFrame({"path": names} | dict(zip(roles, levels.T.to_numpy(), strict=False)))
    if "subfolder" not in facts:
        return facts, notes
    facts["subfolder"] = facts["subfolder"].where(facts["subfolder"] != "", facts["path"])
    return facts, notes + _group_notes(facts)


def _split(folder: Path, names: set[str]) -> dict[str, str] | None:
    """The part that each of these folders is, if they are those of a split."""
    bare = {name: re.sub(rf"(data(set)?|{_KIND.pattern})$", "", key(name)) for name in names}
    parts = {name: part for name in names if (part := part_called(bare[name]))}
    if len(names) < 2 or len(parts) == len(names):
        return parts if len(names) > 1 else None
    if any(re.fullmatch("train(ing)?(set)?", word) for word in bare.values()):
        raise DataError(
            f"{folder} has the folders of a split, and beside them "
            f"{listed(naturally_sorted(names - set(parts)))}. Rename those to test or validation, "
            "or move them away."
        )
    return None


def _group_notes(facts: pd.DataFrame) -> list[str]:
    notes = []
    loose = int(((facts["subfolder"] == facts["path"]) & (facts["label"] != "")).sum())
    if loose:
        notes.append(f"Made a group of each file that is in no subfolder ({loose:,}).")
    classes = facts.groupby("subfolder")["label"].nunique()
    if shared := classes.index[classes > 1].tolist():
        notes.append(f"Subfolders of one name in several classes are one group: {listed(shared)}.")
    return notes
