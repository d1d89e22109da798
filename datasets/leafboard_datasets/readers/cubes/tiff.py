"""Read a TIFF of many bands as a cube."""

import logging
import math
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from leafboard_datasets.core.errors import reading
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.photographs.deep import same_sized_pages

_GDAL_WAVELENGTH = re.compile(
    r'(?i)<Item name="(?:central_?)?wavelength" sample="(\d+)"[^>]*>([\d.]+)<'
)


def is_tiff_cube(path: Path) -> bool:
    """Whether a TIFF has bands beyond a picture's: grey or RGB, and perhaps transparency."""
    if path.suffix.lower() not in (".tif", ".tiff"):
        return False
    import tifffile

    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    with suppress(Exception), tifffile.TiffFile(path) as file:  # Damage is reported on reading.
        page, pages = file.pages.first, same_sized_pages(file)
        if len(pages) > 1:
            return page.samplesperpixel == 1 and len(pages) > 2
        opacity = sum(kind != tifffile.EXTRASAMPLE.UNSPECIFIED for kind in page.extrasamples)
        return page.samplesperpixel - opacity > 3 or page.samplesperpixel > 4
    return False


def read_tiff(path: Path) -> Cube:
    """The bands of one page, or a band from each page; with any wavelengths that GDAL wrote."""
    import tifffile

    with reading(path, "a TIFF"), tifffile.TiffFile(path) as file:
        first, pages = file.pages.first, same_sized_pages(file)
        check_size(path.name, len(pages) * math.prod(first.shape))
        if len(pages) > 1:
            values = np.dstack([page.asarray() for page in pages])
        else:
            values = np.moveaxis(first.asarray(), first.axes.index("S"), -1)
        listed = dict(_GDAL_WAVELENGTH.findall(str(first.tags.valueof("GDAL_METADATA", ""))))
        known = {*listed} == {*map(str, range(values.shape[2]))}
        axis = np.array([listed[str(j)] for j in range(len(listed))], float) if known else None
        no_data = first.tags.valueof("GDAL_NODATA")
        return Cube(path, values, axis, no_data=None if no_data is None else float(no_data))
