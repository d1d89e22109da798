"""Check many photographs, and make a Table of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted
from leafboard_datasets.readers.in_memory import from_frame
from leafboard_datasets.readers.photographs.photo import Photo, white_level

_MOST_NAMED = 10


def read_photos(source: str, facts: pd.DataFrame, paths: list[Path], names: list[str]) -> Table:
    """A row for each photograph, with its row of `facts`. `names` are what messages call them."""
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(_checked, paths, names))
    if faults := [str(fault) for fault in found if isinstance(fault, DataError)]:
        summary = f"{source}: {counted(len(faults), 'photograph')} cannot be read."
        more = ["..."] if len(faults) > _MOST_NAMED else []
        raise DataError("\n".join([summary, *faults[:_MOST_NAMED], *more]))
    photos = [photo for photo in found if isinstance(photo, Photo)]
    white = white_level(photos)
    note = f"Took {white or 0:,} for white in the photographs that have over 8 bits."
    return replace(
        from_frame(facts, source),
        name=source,
        photos=np.fromiter((photo.with_white(white) for photo in photos), object),
        notes=(note,) if white else (),
        place=names.__getitem__,
    )


def _checked(path: Path, name: str) -> Photo | DataError:
    try:
        return Photo.checked(path, name)
    except DataError as error:
        return error
