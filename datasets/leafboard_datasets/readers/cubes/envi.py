"""Map an ENVI image into memory."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.readers.cubes.cube import Cube

SUFFIXES = (".hdr", ".raw", ".img", ".bil", ".bip", ".bsq")

_DATA_SUFFIXES = ("", ".dat", ".bin", *SUFFIXES[1:])
_DIMENSIONS = ("lines", "samples", "bands")
_STORED = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}
_PLACEMENT = ("map info", "coordinate system string", "projection info", "x start", "y start")
_MICROMETRES = ("micrometers", "micrometres", "microns", "um", "µm")


def read_envi(path: Path) -> Cube:
    """The image that a header, or its data file, belongs to."""
    from spectral.io import envi

    header_path, data_path = _pair(path)
    with reading(header_path, "an ENVI header"), warnings.catch_warnings(action="ignore"):
        header = envi.read_envi_header(str(header_path))
        for name in {*_DIMENSIONS, "data type", "interleave"} - set(header):
            raise ValueError(f'it has no "{name}"')
        dtype = np.dtype(envi.envi_to_dtype[header["data type"]])
        if dtype.kind == "c":
            raise ValueError("its values are complex")
        values = _mapped(data_path, header, dtype)
        guessed = "byte order" not in header and dtype.itemsize > 1
        note = f"{header_path.name} gives no byte order, so it was read as little-endian."
        return Cube(
            header_path,
            values,
            axis=_axis(header),
            bad_bands=[j for j, good in enumerate(header.get("bbl", [])) if not float(good)],
            no_data=float(header["data ignore value"]) if "data ignore value" in header else None,
            class_names=header.get("class names", []),
            placement={name: _as_written(header[name]) for name in _PLACEMENT if name in header},
            notes=(note,) if guessed else (),
        )


def _as_written(value: str | list[str]) -> str:
    return value if isinstance(value, str) else f"{{{','.join(value)}}}"


def _pair(path: Path) -> tuple[Path, Path]:
    """The header and the data: leaf.raw goes with leaf.hdr or with leaf.raw.hdr."""
    is_header = path.suffix.lower() == ".hdr"
    if is_header:
        names = [path.stem + suffix for suffix in _DATA_SUFFIXES]
    else:
        names = [f"{path.name}.hdr", f"{path.stem}.hdr"]
    beside = {other.name.lower(): other for other in path.parent.iterdir() if other.is_file()}
    other = next((beside[name.lower()] for name in names if name.lower() in beside), None)
    if other is None:
        wanted = f"data file, such as {path.stem}.raw," if is_header else f"header {names[1]}"
        raise DataError(f"{path} has no {wanted} beside it. Keep the two ENVI files together.")
    return (path, other) if is_header else (other, path)


def _mapped(path: Path, header: dict[str, Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    order = _STORED[header["interleave"].lower()]
    shape = tuple(int(header[_DIMENSIONS[dimension]]) for dimension in order)
    offset = int(header.get("header offset", 0))
    expected, size = offset + math.prod(shape) * dtype.itemsize, path.stat().st_size
    if size != expected:
        raise DataError(
            f"{path} has {size:,} bytes where its header describes {expected:,}. It is cut "
            "short, or the header is another file's: copy both again."
        )
    dtype = dtype.newbyteorder(">" if int(header.get("byte order", 0)) else "<")
    return np.memmap(path, dtype, "r", offset, shape).transpose(np.argsort(order).tolist())


def _axis(header: dict[str, Any]) -> NDArray[np.float64] | None:
    if "wavelength" not in header:
        return None
    axis = np.array([value for value in header["wavelength"] if value], dtype=np.float64)
    if len(axis) != int(header["bands"]):
        raise ValueError(f"it lists {len(axis)} wavelengths for {header['bands']} bands")
    micrometres = header.get("wavelength units", "").lower() in _MICROMETRES
    return (axis * 1000).round(6) if micrometres else axis
