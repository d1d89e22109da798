"""The files of field spectrometers: SVC, Spectral Evolution and ASD."""

import re
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.readers.instruments.scan import Scan

# pyASDReader is not used: it writes a log file on import, and it swallows a damaged file's errors.
# The version, the kind of data, the first wavelength, the step, the number format, the channels.
_HEADER = struct.Struct("<3s183xB4xffB4xH278x")
# Whether a white reference was taken, and the length of its description.
_REFERENCE_HEADER = struct.Struct("<H16xH")
# The integration time, the gains of the two infrared detectors, and where each of those takes over.
_EXPOSURE = struct.Struct("<390xI42x2H4x2f")
_NUMBER_FORMATS = ("<f4", "<i4", "<f8")
_FIRST_VERSIONS_KINDS = {1: "reflectance", 2: "radiance", 4: "irradiance", 6: "transmittance"}


def read_sig(path: Path) -> list[Scan]:
    """An SVC file, whose columns are wavelength, reference, target and reflectance in percent."""
    _, lines = _parts(path, "data=")
    wavelength, _, _, percent = _columns(lines)
    return [Scan(wavelength, percent[None] / 100, "reflectance", "nm")]


def read_sed(path: Path) -> list[Scan]:
    """A Spectral Evolution file: its reflectance, else its target over its reference or alone."""
    header, (titles, *lines) = _parts(path, "data:")
    columns = dict(zip(titles.strip().lower().split("\t"), _columns(lines), strict=True))
    channels = re.search(r"(?im)^channels:\s*(\d+)", header)
    if channels and int(channels[1]) != len(lines):
        raise ValueError(f"it has {len(lines)} of its {channels[1]} channels")
    reflectance, target, reference = (
        next((title for title in columns if re.search(word, title)), None)
        for word in (r"reflect|tgt\W*/\W*ref", r"\(target\)", r"\(ref\.\)")
    )
    if reflectance:
        values, quantity = columns[reflectance] / (100 if "%" in reflectance else 1), "reflectance"
    elif target and reference:
        lit = np.where(columns[reference] > 0, columns[reference], np.nan)
        values, quantity = columns[target] / lit, "reflectance"
    elif target:
        values, quantity = columns[target], target.removesuffix("(target)").strip()
    else:
        raise ValueError("it has no column of reflectance or of the target")
    return [Scan(columns["wvl"], values[None], quantity, "nm")]


def _parts(path: Path, marker: str) -> tuple[str, list[str]]:
    """The header, and the lines below the one that is `marker`."""
    parts = re.split(rf"(?im)^{marker}\s*$", path.read_text(encoding="latin-1"), maxsplit=1)
    if len(parts) == 1 or not parts[1].strip():
        raise ValueError(f'it has no values below a line "{marker}"')
    if not parts[1].endswith("\n"):
        raise ValueError("its last line has no end")
    return parts[0], parts[1].strip().splitlines()


def _columns(lines: list[str]) -> NDArray[np.float64]:
    # The instruments' programs write the decimal mark of the computer that they run on.
    return np.loadtxt([line.replace(",", ".") for line in lines], ndmin=2).T


def read_asd(path: Path) -> list[Scan]:
    """The target over its white reference; where none was taken, counts at a fixed exposure."""
    data = path.read_bytes()
    version, kind, first, step, number_format, channels = _HEADER.unpack_from(data)
    if not re.fullmatch(rb"ASD|as[d2-8]", version):
        raise ValueError(f"it starts with {version!r}")
    dtype = _NUMBER_FORMATS[number_format]
    axis = first + step * np.arange(channels, dtype=np.float64)
    target = np.frombuffer(data, dtype, channels, _HEADER.size)
    values = target[None].astype(np.float64)
    end = _HEADER.size + target.nbytes
    # The first versions store no reference, and have divided already.
    is_first = version == b"ASD" or (version == b"asd" and len(data) == end)
    if is_first and kind:
        return [Scan(axis, values, _FIRST_VERSIONS_KINDS.get(kind, "values"), "nm")]
    taken, described = (0, 0) if is_first else _REFERENCE_HEADER.unpack_from(data, end)
    if not taken:
        return [Scan(axis, values / _exposure(data, axis), "counts", "nm")]
    white = np.frombuffer(data, dtype, channels, end + _REFERENCE_HEADER.size + described)
    return [Scan(axis, values / np.where(white > 0, white, np.nan), "reflectance", "nm")]


def _exposure(data: bytes, axis: NDArray[np.float64]) -> NDArray[np.float64]:
    """What each band's counts are proportional to. The instrument sets it to suit the light."""
    time, *gains, second, third = _EXPOSURE.unpack_from(data)
    milliseconds = 8.5 if time in (8, 9) else time or 1  # The shortest is stored as a whole number.
    detector = np.digitize(axis, [second or np.inf, third or np.inf], right=True)
    return np.array([milliseconds, *(2048 / (gain or 2048) for gain in gains)])[detector]
