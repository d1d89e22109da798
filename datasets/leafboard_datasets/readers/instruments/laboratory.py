"""Read JCAMP-DX, SPC and Bruker OPUS files, through the packages of the `instruments` extra."""

import io
import logging
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from leafboard_datasets.readers.instruments.scan import Scan

# One spelling for the three formats, so that their files can be mixed.
_SPELLINGS = {
    "1/cm": ("cm-1", "cm^-1", "xwaven", "wn"),
    "nm": ("nanometers", "xnmetr"),
    "micrometers": ("xumetr", "mi"),
    "Raman shift": ("xramans",),
    "an unnamed axis": ("", "xarb"),
    "absorbance": ("yabsrb", "a"),
    "transmittance": ("transmission", "ytrans", "t"),
    "reflectance": ("yreflec", "r"),
    "log(1/R)": ("ylog1r", "logr"),
    "Kubelka-Munk": ("kubelka-munk", "ykmonk", "km"),
    "intensity": ("arbitrary units", "yarb", "yintens", "ycount", "ra", "e", "sm"),
}
_SPC_LOG_OFFSET = slice(248, 252)
_OPUS_BLOCKS = ("a", "t", "r", "logr", "km", "atr", "pas", "ra", "e", "sm")


def read_jcamp(path: Path) -> list[Scan]:
    """The spectrum of a JCAMP-DX file, or of each block of a compound one."""
    import jcamp

    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    if not any(line.startswith("##END") for line in lines):
        raise ValueError("it has no ##END")
    with redirect_stdout(io.StringIO()) as complaints:
        whole = jcamp.read(lines)
    if "Y-Check" in complaints.getvalue():
        raise ValueError("its values fail their own check")
    blocks = [b for b in whole.get("children", [whole]) if "xydata" in b or "xypoints" in b]
    return [_scan(b["x"], b["y"], b.get("yunits", "yarb"), b.get("xunits", "")) for b in blocks]


def read_spc(path: Path) -> list[Scan]:
    """Every spectrum of a Galactic SPC file."""
    from spc_io import SpcRaw

    data = bytearray(path.read_bytes())
    # The file's log is not needed. spc-io fails on some sound ones, and warns of one left unread.
    data[_SPC_LOG_OFFSET] = bytes(4)
    logging.getLogger("spc_io").setLevel(logging.ERROR)
    spc = SpcRaw.from_bytes_io(io.BytesIO(data))
    header = spc.main_header
    if not header.ftflgs.TMULTI:  # A lone spectrum's scale is in the main header; spc-io skips it.
        spc.subs[0].header.subexp = header.fexp
    shared = spc.xarray
    if shared is None and not header.ftflgs.TXYXYS:
        shared = np.linspace(header.ffirst, header.flast, header.fnpts)
    return [
        _scan(sub.xarray if shared is None else shared, sub.yarray, header.fytype, header.fxtype)
        for sub in spc.subs
    ]


def read_opus(path: Path) -> list[Scan]:
    """The most processed block of an OPUS file: absorbance first, the single channel last."""
    from brukeropus import OPUSFile

    with redirect_stdout(io.StringIO()):
        opus = OPUSFile(str(path))
    size = path.stat().st_size
    if not opus or any(block["start"] + block["size"] > size for block in opus.directory.toc):
        raise ValueError("its blocks are not all there")
    name = next((name for name in _OPUS_BLOCKS if name in opus.all_data_keys), None)
    if name is None:
        return []
    block = getattr(opus, name)
    return [_scan(block.x, block.y, name, block.params.dxu)]


def _scan(axis: Any, values: Any, quantity: object, unit: object) -> Scan:
    spectra = np.atleast_2d(np.asarray(values, dtype=np.float64))
    return Scan(np.asarray(axis, dtype=np.float64), spectra, _spelled(quantity), _spelled(unit))


def _spelled(name: object) -> str:
    plain = str(name).partition("$$")[0].strip().lower()
    return next((usual for usual, others in _SPELLINGS.items() if plain in others), plain)
