"""Read SPC and Bruker OPUS files, through the packages of the `instruments` extra."""

import io
import logging
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from leafboard_datasets.readers.instruments.scan import Scan, spelled_scan

_SPC_LOG_OFFSET = slice(248, 252)
_OPUS_BLOCKS = ("a", "t", "r", "logr", "km", "atr", "pas", "ra", "e", "sm")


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
        spelled_scan(
            sub.xarray if shared is None else shared, sub.yarray, header.fytype, header.fxtype
        )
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
    return [spelled_scan(block.x, block.y, name, block.params.dxu)]
