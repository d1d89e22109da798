"""A folder of scans or photographs: a folder for each class, perhaps with one for each group."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from leafboard_datasets.dataset import naturally_sorted
from leafboard_datasets.errors import DataError
from leafboard_datasets.files import HOW_TO_LABEL
from leafboard_datasets.instruments.collection import read_files
from leafboard_datasets.instruments.formats import KNOWN, is_instrument_file
from leafboard_datasets.names import counted, listed
from leafboard_datasets.photographs.collection import read_photos
from leafboard_datasets.photographs.photo import is_photo
from leafboard_datasets.splits import part_called
from leafboard_datasets.table import Table

MAX_FILES = 200_000

_STRAYS = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")


def read_folder(folder: Path) -> Table:
    """The spectra below a folder, else its photographs, with the folders' names as their roles."""
    everything = _list(folder)
    scans = [name for name in everything if is_instrument_file(Path(name))]
    names = scans or [name for name in everything if is_photo(folder / name)]
    if not names:
        raise DataError(
            f"{folder} is a folder without photographs or instrument files ({KNOWN}). Name a "
            "table or a cube itself, or list several cubes in a manifest."
        )
    facts = _roles(folder, names)
    notes = _group_notes(facts) if "subfolder" in facts else []
    if others := naturally_sorted(set(everything) - set(names)):
        kind = "that no instrument wrote" if scans else "other than photographs"
        notes.append(f"Left out {counted(len(others), 'file')} {kind}: {listed(others, most=4)}.")
    read = read_files if scans else read_photos
    table = read(folder.resolve().name, facts, [folder / file for file in names], names)
    return replace(
        table,
        group=facts.columns.tolist().index("subfolder") if "subfolder" in facts else table.group,
        unlabelled=None if "label" in facts else HOW_TO_LABEL,
        notes=(*notes, *table.notes),
    )


def _list(folder: Path) -> list[str]:
    """Every file, as a path from the folder."""
    found = list(islice(_walk(folder, above=()), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise DataError(f"{folder} holds more than the limit of {MAX_FILES:,} files. Keep fewer.")
    return naturally_sorted(path.relative_to(folder).as_posix() for path in found)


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


def _roles(folder: Path, names: list[str]) -> pd.DataFrame:
    """The path of each file, and the folders that it lies in."""
    levels = pd.DataFrame([dict(enumerate(name.split("/")[:-1])) for name in names]).fillna("")
    tops = set(levels[0]) - {""} if 0 in levels else set()
    parted = len(tops) > 1 and all(map(part_called, tops))
    parts = {part_called(top) for top in tops}
    if not parted and "train" in parts and len(parts) > 2:
        strays = naturally_sorted(top for top in tops if not part_called(top))
        raise DataError(
            f"{folder} has the folders of a split, and beside them {listed(strays)}. Move those "
            "away, or into one part of the split."
        )
    roles = ["split", "label", "subfolder"] if parted else ["label", "subfolder"]
    facts = pd.DataFrame({"path": names} | dict(zip(roles, levels.T.to_numpy(), strict=False)))
    if "subfolder" in facts:
        facts["subfolder"] = facts["subfolder"].where(facts["subfolder"] != "", facts["path"])
    return facts


def _group_notes(facts: pd.DataFrame) -> list[str]:
    notes = []
    loose = int(((facts["subfolder"] == facts["path"]) & (facts["label"] != "")).sum())
    if loose:
        notes.append(f"Made a group of each file that is in no subfolder ({loose:,}).")
    classes = facts.groupby("subfolder")["label"].nunique()
    if shared := classes.index[classes > 1].tolist():
        notes.append(f"Subfolders of one name in several classes are one group: {listed(shared)}.")
    return notes
