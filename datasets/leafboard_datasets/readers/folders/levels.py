"""The split, class and group of each file, from the names of the folders that it lies in."""

import re
from pathlib import Path

import pandas as pd

from leafboard_datasets.core.dataset import naturally_sorted
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import part_called
from leafboard_datasets.core.wording import key, listed

# Folders that say what their files are, and nothing of their class or group.
_KIND = re.compile(r"images?|imgs?|photos?|photographs|pictures")


def folder_roles(folder: Path, names: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns path, split, label and subfolder, as far as they exist; and notes."""
    above = ([p for p in name.split("/")[:-1] if not _KIND.fullmatch(p.lower())] for name in names)
    levels = pd.DataFrame([dict(enumerate(parts)) for parts in above]).fillna("")
    roles = ["label", "subfolder"]
    for depth in range(min(levels.shape[1], 2)):
        if parts := _split(folder, set(levels[depth]) - {""}):
            levels[depth] = levels[depth].replace(parts)
            roles.insert(depth, "split")
            break
    facts = pd.DataFrame({"path": names} | dict(zip(roles, levels.T.to_numpy(), strict=False)))
    if "subfolder" not in facts:
        return facts, []
    facts["subfolder"] = facts["subfolder"].where(facts["subfolder"] != "", facts["path"])
    return facts, _group_notes(facts)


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
