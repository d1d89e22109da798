"""Pick an instrument's reader by the ending of the file's name."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.readers.instruments.field import read_asd, read_sed, read_sig
from leafboard_datasets.readers.instruments.laboratory import read_jcamp, read_opus, read_spc
from leafboard_datasets.readers.instruments.scan import Scan

MAX_BYTES = 500_000_000

_FORMATS: dict[str, tuple[str, Callable[[Path], list[Scan]]]] = {
    ".asd": ("an ASD file", read_asd),
    ".sig": ("an SVC file", read_sig),
    ".sed": ("a Spectral Evolution file", read_sed),
    ".dx": ("a JCAMP-DX file", read_jcamp),
    ".jdx": ("a JCAMP-DX file", read_jcamp),
    ".jcm": ("a JCAMP-DX file", read_jcamp),
    ".spc": ("a Galactic SPC file", read_spc),
    ".0": ("a Bruker OPUS file", read_opus),
}
KNOWN = ", ".join(_FORMATS)


def is_instrument_file(path: Path) -> bool:
    """Whether the name is one that `read_scans` takes."""
    return format_of(path) in _FORMATS


def read_scans(path: Path) -> list[Scan]:
    """The spectra in a file: at least one, each with a value for every position on its axis."""
    if not is_instrument_file(path):
        raise DataError(f"{path} is not an instrument file ({KNOWN}). Leave it off the list.")
    if path.stat().st_size > MAX_BYTES:
        raise DataError(
            f"{path} is larger than the limit of {MAX_BYTES / 1e6:g} MB for an instrument file. "
            "Export its spectra as a table."
        )
    kind, read = _FORMATS[format_of(path)]
    try:
        with reading(path, kind):
            return _checked(read(path))
    except ModuleNotFoundError as error:
        raise DataError(
            f'{path.name} is {kind}, whose reader is not installed: pip install ".[instruments]"'
        ) from error


def format_of(path: Path) -> str:
    """The ending of the name. OPUS numbers the files of one sample .0, .1 and so on."""
    return ".0" if path.suffix[1:].isdigit() and len(path.suffix) <= 4 else path.suffix.lower()


def _checked(scans: list[Scan]) -> list[Scan]:
    if not scans:
        raise ValueError("it holds no spectrum")
    for scan in scans:
        if scan.values.shape[1] != len(scan.axis):
            raise ValueError(f"it has {scan.values.shape[1]} values for {len(scan.axis)} bands")
        if len(scan.axis) < 2 or not np.isfinite(scan.axis).all() or scan.axis[0] == scan.axis[-1]:
            raise ValueError("it has no axis")
    return scans
