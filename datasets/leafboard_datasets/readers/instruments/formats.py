"""Pick an instrument's reader by the file's ending, or else by how it starts."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.readers.instruments.field import read_asd, read_sed, read_sig
from leafboard_datasets.readers.instruments.jcamp import read_jcamp
from leafboard_datasets.readers.instruments.laboratory import read_opus, read_spc
from leafboard_datasets.readers.instruments.scan import Scan
from leafboard_datasets.readers.instruments.two_columns import has_two_columns, read_two_columns
from leafboard_datasets.readers.photographs.photo import has_photo_suffix

MAX_BYTES = 500_000_000

Format = tuple[str, Callable[[Path], list[Scan]]]
_JCAMP: Format = ("a JCAMP-DX file", read_jcamp)
_FORMATS: dict[str, Format] = {
    ".asd": ("an ASD file", read_asd),
    ".sig": ("an SVC file", read_sig),
    ".sed": ("a Spectral Evolution file", read_sed),
    **dict.fromkeys((".dx", ".jdx", ".jcm"), _JCAMP),
    ".spc": ("a Galactic SPC file", read_spc),
    ".0": ("a Bruker OPUS file", read_opus),
    ".txt": ("a spectrum in two columns", read_two_columns),
}
KNOWN = ", ".join(_FORMATS)
# How a file starts, for those whose ending says nothing.
_STARTS = {
    rb"(?s)(ASD|as[d2-8]).{,200}\0\0\0": ".asd",
    rb"\n\n\xfe\xfe": ".0",
    rb"\W*##TITLE": ".dx",
}
# No library that reads these is both kept up and permissively licensed.
_UNREAD = {
    rb"Spectral (Data|Exte) File": ("a Thermo OMNIC file", "OMNIC", "CSV or JCAMP-DX"),
    rb"PEPE": ("a PerkinElmer Spectrum file", "Spectrum", "CSV or JCAMP-DX"),
    rb"WDF1": ("a Renishaw WiRE file", "WiRE", "text or SPC"),
}
_UNREAD_ENDINGS = (".spa", ".spg", ".sp", ".wdf")
_OLD_SPC = {b"\x4d": "the old (0x4D) layout", b"\x4c": "the big-endian layout"}
_TEXT_ENDINGS = (".txt", ".csv", ".tsv", ".dpt", ".prn", ".dat", ".asc", ".xy", ".tab")


def is_instrument_file(path: Path) -> bool:
    """Whether the file is in a spectrometer's own format, and not a text export."""
    return format_of(path) not in (None, ".txt")


def read_scans(path: Path, ending: str | None = None) -> list[Scan]:
    """The spectra in a file: at least one, each with a value for every position on its axis."""
    if (ending := ending or format_of(path)) is None:
        raise DataError(f"{path} is not an instrument file ({KNOWN}). Leave it off the list.")
    if ending in (*_UNREAD_ENDINGS, ".spc"):
        _refuse_unread(path, ending)
    if path.stat().st_size > MAX_BYTES:
        raise DataError(
            f"{path} is larger than the limit of {MAX_BYTES / 1e6:g} MB for an instrument file. "
            "Export its spectra as a table."
        )
    kind, read = _FORMATS[ending]
    try:
        with reading(path, kind):
            return _checked(read(path))
    except ModuleNotFoundError as error:
        raise DataError(
            f'{path.name} is {kind}, whose reader is not installed: pip install ".[instruments]"'
        ) from error


def format_of(path: Path) -> str | None:
    """The usual ending of the file's format, if it is a spectrometer's."""
    ending = path.suffix.lower()
    if ending in (*_FORMATS, *_UNREAD_ENDINGS) and ending not in (".0", ".txt"):
        return ending
    if path.is_file() and not has_photo_suffix(path):
        start = _start(path)
        if known := [usual for pattern, usual in _STARTS.items() if re.match(pattern, start)]:
            return known[0]
        if (ending in _TEXT_ENDINGS or b"\0" not in start) and has_two_columns(path):
            return ".txt"
    # OPUS numbers the files of one sample .0, .1 and so on.
    return ".0" if re.fullmatch(r"\.\d{1,3}", ending) else None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


def _refuse_unread(path: Path, ending: str) -> None:
    start = _start(path)
    if ending == ".spc" and start[1:2] not in _OLD_SPC:
        return
    found = (facts for pattern, facts in _UNREAD.items() if re.match(pattern, start))
    kind, program, export = next(found, (f"a {ending} file", "its own program", "CSV"))
    if ending == ".spc":
        kind, export = f"a Galactic SPC file in {_OLD_SPC[start[1:2]]}", "CSV or a current SPC"
    raise DataError(
        f"{path.name} is {kind}, which leafboard does not read. "
        f"Export it from {program} as {export}."
    )


def _checked(scans: list[Scan]) -> list[Scan]:
    if not scans:
        raise ValueError("it holds no spectrum")
    for scan in scans:
        if scan.values.shape[1] != len(scan.axis):
            raise ValueError(f"it has {scan.values.shape[1]} values for {len(scan.axis)} bands")
        if len(scan.axis) < 2 or not np.isfinite(scan.axis).all() or scan.axis[0] == scan.axis[-1]:
            raise ValueError("it has no axis")
    return scans
