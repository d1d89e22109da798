"""Bring the spectra of many files to one axis, and make a Table of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd

from leafboard_datasets.core.bands import onward
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.resampling import common_axis, resampled
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed
from leafboard_datasets.readers.in_memory import from_spectra
from leafboard_datasets.readers.instruments.formats import format_of, read_scans
from leafboard_datasets.readers.instruments.scan import NO_UNIT, Scan


def read_files(
    source: str,
    facts: pd.DataFrame,
    paths: list[Path],
    names: list[str],
    unit: int | None = 0,
    formats: Sequence[str | None] = (),
) -> Table:
    """A row for each spectrum, after its file's row of `facts`.

    `names` are what messages call the files. The column `unit` tells the files apart, and is the
    group of last resort where a file holds several spectra. `formats` may be known already.
    """
    formats = formats or [*map(format_of, paths)]
    files, scans = _read_all(source, paths, formats)
    titles = [names[file] for file in files]
    _check_alike(source, scans, titles)
    ordered = [_ascending(scan) for scan in scans]
    _check_whole(source, ordered, titles)
    axis, notes = common_axis(source, [scan.axis for scan in ordered], titles)
    file_of = np.repeat(files, [len(scan.values) for scan in scans])
    check_size(source, len(file_of) * len(axis))
    X = np.concatenate([resampled(scan.values, scan.axis, axis) for scan in ordered])
    read = f"Read {scans[0].quantity} against {scans[0].unit} from {counted(len(paths), 'file')}."
    cut = [t for t, a, b in zip(titles, scans, ordered, strict=True) if len(b.axis) < len(a.axis)]
    if len(kinds := sorted(map(str, set(formats)))) > 1:
        notes.append(f"The files mix formats ({listed(kinds)}), which models may tell apart.")
    if cut:
        notes.append(f"Left out the bands where two detectors overlap in {listed(cut, most=4)}.")
    return replace(
        from_spectra(source, facts.iloc[file_of], X, axis),
        group=unit if len(file_of) > len(paths) > 1 else None,
        place=lambda row: names[file_of[row]],
        notes=(read, *notes),
        unit=None if scans[0].unit == NO_UNIT else scans[0].unit,
    )


def _read_all(
    source: str, paths: list[Path], formats: Sequence[str | None]
) -> tuple[list[int], list[Scan]]:
    """Every scan, and the index of the file that it is from."""
    files, scans, cells = [], [], 0
    for file, path in enumerate(paths):
        for scan in read_scans(path, formats[file]):
            cells += scan.values.size
            check_size(source, cells)
            files.append(file)
            scans.append(scan)
    return files, scans


def _check_alike(source: str, scans: Sequence[Scan], titles: Sequence[str]) -> None:
    kinds = [f"{scan.quantity} against {scan.unit}" for scan in scans]
    for kind, title in zip(kinds, titles, strict=True):
        if kind != kinds[0]:
            raise DataError(
                f"{source} mixes {kinds[0]} ({titles[0]}) with {kind} ({title}). "
                "Export the files alike, or keep one kind."
            )


def _check_whole(source: str, scans: Sequence[Scan], titles: Sequence[str]) -> None:
    """A text file that is cut between two lines would shrink every other to its own range."""
    lengths = [len(scan.axis) for scan in scans]
    usual = scans[lengths.index(mode(lengths))].axis
    for scan, title in zip(scans, titles, strict=True):
        count = len(scan.axis)
        parts = (usual[:count], usual[-count:]) if count < len(usual) else ()
        if any(np.array_equal(scan.axis, part) for part in parts) and len(scans) > 2:
            raise DataError(
                f"{source}: {title} has only {count:,} of the {len(usual):,} bands that most files "
                f"have, from {scan.axis[0]:g} to {scan.axis[-1]:g}. Copy it again, or remove it."
            )


def _ascending(scan: Scan) -> Scan:
    """Where the axis steps back, one detector overlaps the last, whose bands are the ones kept."""
    step = 1 if scan.axis[0] < scan.axis[-1] else -1
    axis, values = scan.axis[::step], scan.values[:, ::step]
    kept = slice(None) if (rising := onward(axis)).all() else rising
    return replace(scan, axis=axis[kept], values=values[:, kept])
