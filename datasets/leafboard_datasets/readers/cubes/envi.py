"""Map an ENVI image, or a spectral library, into memory."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.core.bands import unit_in
from leafboard_datasets.core.decoding import decoded
from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.in_memory import from_spectra

SUFFIXES = (".hdr", ".raw", ".img", ".bil", ".bip", ".bsq", ".sli")

_DATA_SUFFIXES = ("", ".dat", ".bin", ".hyspex", ".cube", ".envi", *SUFFIXES[1:])
_FIELD = re.compile(r"(?m)^[ \t]*([^=;\n]+?)[ \t]*=[ \t]*(?:\{([^}]*)\}|(.*))")
_DIMENSIONS = ("lines", "samples", "bands")
_STORED = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}
_PLACEMENT = ("map info", "coordinate system string", "projection info", "x start", "y start")


def is_envi(path: Path) -> bool:
    """Whether a file is an ENVI header, or data that has one."""
    ending = path.suffix.lower()
    return ending in SUFFIXES or (ending in _DATA_SUFFIXES and _partner(path) is not None)


def read_envi(path: Path) -> Cube:
    """The image that a header, or its data file, belongs to."""
    from spectral.io import envi

    header_path, data_path = _pair(path)
    with reading(header_path, "an ENVI header"):
        header = _header(header_path)
        for name in {*_DIMENSIONS, "data type", "interleave"} - set(header):
            raise ValueError(f'it has no "{name}"')
        dtype = np.dtype(envi.envi_to_dtype[header["data type"]])
        if dtype.kind == "c":
            raise ValueError("its values are complex")
        values = _mapped(data_path, header, dtype)
        guessed = "byte order" not in header and dtype.itemsize > 1
        note = f"{header_path.name} gives no byte order, so it was read as little-endian."
        is_library = "library" in header.get("file type", "").lower()
        names = header.get("spectra names") or [""] * len(values)
        if is_library:  # Its samples are the bands.
            values, header["bands"] = values.swapaxes(1, 2), header["samples"]
        gain = _numbers(header, "data gain values", 1)
        offset = _numbers(header, "data offset values", 0)
        factor = float(header.get("reflectance scale factor", 1)) or 1
        scaled = factor != 1 or (gain != 1).any() or offset.any()
        scaling = ("Applied the header's gains, offsets and scale factor.",) * bool(scaled)
        return Cube(
            header_path,
            values,
            axis=_axis(header),
            bad_bands=[j for j, good in enumerate(_numbers(header, "bbl", 1)) if not good],
            no_data=float(header["data ignore value"]) if "data ignore value" in header else None,
            class_names=header.get("class names", []),
            placement={name: _as_written(header[name]) for name in _PLACEMENT if name in header},
            notes=(note,) * guessed + scaling,
            unit=_unit(header.get("wavelength units", "")),
            gain=gain / factor,
            offset=offset / factor,
            spectra_names=names if is_library else None,
        )


def library_table(library: Cube) -> Table:
    """The spectra of a spectral library, each after its name."""
    X, name = library.scaled(library.values[:, 0]), library.path
    X[:, library.bad_bands] = np.nan
    facts = pd.DataFrame({"spectra names": library.spectra_names}).reindex(range(len(X)))
    axis = np.arange(X.shape[1]) + 1 if library.axis is None else library.axis
    table = replace(from_spectra(name.name, facts, X, axis), name=name.stem, unit=library.unit)
    return replace(table, notes=library.notes, unlabelled="Name a table of them with --label.")


def _header(path: Path) -> dict[str, Any]:
    """Each field's text or, for one in braces, its list. spectral's parser takes no degree sign."""
    text = decoded(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    if not text.lstrip().startswith("ENVI"):
        raise ValueError('it does not start with "ENVI"')
    return {
        field[1].lower(): field[3].strip()
        if field[2] is None
        else [*map(str.strip, field[2].split(","))]
        for field in _FIELD.finditer(text)
    }


def _numbers(header: dict[str, Any], name: str, default: float) -> NDArray[np.float64]:
    """A field's number for each band. A list may end in a comma."""
    bands, cells = (
        int(header["bands"]),
        np.atleast_1d(header.get(name, [default] * int(header["bands"]))),
    )
    if len(numbers := np.array([cell for cell in cells if cell != ""], np.float64)) != bands:
        raise ValueError(f'it lists {len(numbers)} of "{name}" for {bands} bands')
    return numbers


def _as_written(value: str | list[str]) -> str:
    return value if isinstance(value, str) else f"{{{','.join(value)}}}"


def _partner(path: Path) -> Path | None:
    """A header's data, or the reverse: leaf.raw goes with leaf.hdr or with leaf.raw.hdr."""
    if path.suffix.lower() == ".hdr":
        names = [path.stem + suffix for suffix in _DATA_SUFFIXES]
    else:
        names = [f"{path.name}.hdr", f"{path.stem}.hdr"]
    beside = {other.name.lower(): other for other in path.parent.glob("*") if other.is_file()}
    return next((beside[name.lower()] for name in names if name.lower() in beside), None)


def _pair(path: Path) -> tuple[Path, Path]:
    """The header and the data."""
    is_header = path.suffix.lower() == ".hdr"
    if (other := _partner(path)) is None:
        wanted = f"data file, such as {path.stem}.raw," if is_header else f"header {path.stem}.hdr"
        raise DataError(f"{path} has no {wanted} beside it. Keep the two ENVI files together.")
    return (path, other) if is_header else (other, path)


def _mapped(path: Path, header: dict[str, Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    order = _STORED[header["interleave"].lower()]
    shape = tuple(int(header[_DIMENSIONS[dimension]]) for dimension in order)
    offset = int(header.get("header offset", 0))
    expected, size = offset + math.prod(shape) * dtype.itemsize, path.stat().st_size
    # Some cameras pad the file. A header with one wrong size leaves whole lines or bands over.
    spare, slices = size - expected, [(expected - offset) // max(side, 1) for side in shape]
    if spare and not (0 < spare < max(slices) and all(spare % each for each in slices)):
        raise DataError(
            f"{path} has {size:,} bytes where its header describes {expected:,}. It is cut "
            "short, or the header is another file's: copy both again."
        )
    dtype = dtype.newbyteorder(">" if int(header.get("byte order", 0)) else "<")
    return np.memmap(path, dtype, "r", offset, shape).transpose(np.argsort(order).tolist())


def _axis(header: dict[str, Any]) -> NDArray[np.float64] | None:
    if "wavelength" not in header:
        return None
    axis = _numbers(header, "wavelength", 0)
    micrometres = unit_in(header.get("wavelength units", "")) == "micrometers"
    return (axis * 1000).round(6) if micrometres else axis


def _unit(name: str) -> str | None:
    return "nm" if (unit := unit_in(name)) == "micrometers" else unit
