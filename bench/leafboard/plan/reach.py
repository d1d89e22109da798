"""Which models a setting for a whole family, or for all, really changed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from leafboard.study import Study
from leafboard_datasets.names import listed

if TYPE_CHECKING:
    from leafboard.plan.candidates import Candidate


def partial_settings(study: Study, candidates: Sequence["Candidate"]) -> list[str]:
    """A sentence for each such setting that some of its models do not have."""
    notes = []
    for layer in (study.file_settings, study.settings):
        for key, name in ((key, name) for key, values in layer.items() for name in values):
            meant = {c.entry.name: c for c in candidates if key in ("all", c.entry.family)}
            took = [model for model, candidate in meant.items() if name in candidate.changed]
            if missed := [model for model in meant if model not in took]:
                notes.append(
                    f"{key}.{name} changed only {listed(took, 40)}. These have no such setting: "
                    f"{listed(missed, 40)}."
                )
    return list(dict.fromkeys(notes))
