"""Read the binary files of ASD field spectrometers, versions 1 to 8."""

import re
import struct
from pathlib import Path

import numpy as np

from leafboard_datasets.readers.instruments.scan import Scan

# pyASDReader is not used: it writes a log file on import, and it swallows a damaged file's errors.
# The version, the kind of data, the first wavelength, the step, the number format, the channels.
_HEADER = struct.Struct("<3s183xB4xffB4xH278x")
# Whether a white reference was taken, and the length of its description.
_REFERENCE_HEADER = struct.Struct("<H16xH")
_NUMBER_FORMATS = ("<f4", "<i4", "<f8")
_REFLECTANCE = 1


def read_asd(path: Path) -> list[Scan]:
    """The target over its white reference; the raw counts where no reference was taken."""
    data = path.read_bytes()
    version, kind, first, step, number_format, channels = _HEADER.unpack_from(data)
    if not re.fullmatch(rb"ASD|as[d2-8]", version):
        raise ValueError(f"it starts with {version!r}")
    dtype = _NUMBER_FORMATS[number_format]
    axis = first + step * np.arange(channels, dtype=np.float64)
    target = np.frombuffer(data, dtype, channels, _HEADER.size)
    values = target[None].astype(np.float64)
    if version == b"ASD":  # The first version stores no reference, and has divided already.
        return [Scan(axis, values, "reflectance" if kind == _REFLECTANCE else "counts", "nm")]
    end = _HEADER.size + target.nbytes
    taken, described = _REFERENCE_HEADER.unpack_from(data, end)
    if not taken:
        return [Scan(axis, values, "counts", "nm")]
    white = np.frombuffer(data, dtype, channels, end + _REFERENCE_HEADER.size + described)
    return [Scan(axis, values / np.where(white > 0, white, np.nan), "reflectance", "nm")]
