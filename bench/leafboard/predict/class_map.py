"""A cube's predictions as a map, and that as an ENVI classification."""

import colorsys
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, unquote
from warnings import catch_warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard.predict.outputs import MAP_MARK, writing
from leafboard_datasets import Strips

# Trubetskoy's twenty distinct colours.
_COLOURS = (
    "3cb44b e6194b 4363d8 ffe119 f58231 911eb4 42d4f4 f032e6 bfef45 fabed4 "
    "469990 dcbeff 9a6324 000075 800000 aaffc3 808000 ffd8b1 a9a9a9 fffac8"
)
_WHITE = (255, 255, 255)


class ClassMap(NamedTuple):
    """Each pixel's class from 1, or 0 for none; whether it is far; and the classes' names."""

    values: NDArray[np.uint16]
    far: NDArray[np.bool_]
    names: list[str]

    @classmethod
    def of(cls, table: pd.DataFrame, strips: Strips) -> ClassMap:
        """The map of `predict_pixels`'s table, at the size of the cube."""
        predicted, side = table["predicted"].cat, strips.side
        edges = [(0, length % side) for length in strips.size]

        def as_image[T: np.generic](column: NDArray[T]) -> NDArray[T]:
            return np.pad(column.reshape(strips.shape).repeat(side, 0).repeat(side, 1), edges)

        values = as_image((predicted.codes.to_numpy(np.int32) + 1).astype(np.uint16))
        far = as_image(table["far"].to_numpy(bool, na_value=False))
        return cls(values, far, [str(name) for name in predicted.categories])

    @property
    def palette(self) -> NDArray[np.uint8]:
        """Each value's colour, shape (classes + 1, 3)."""
        fixed = [tuple(bytes.fromhex(colour)) for colour in _COLOURS.split()]
        more = (colorsys.hsv_to_rgb(0.618 * i % 1, 0.6, 230 - i % 3 * 60) for i in count())
        return np.array([_WHITE, *islice(chain(fixed, more), len(self.names))]).astype(np.uint8)

    def write_envi(self, header: Path, data: Path, placement: dict[str, str]) -> None:
        """Write the classification, placed on the ground as its cube is."""
        from spectral.io import envi

        # ENVI cannot quote, so a comma or a brace would start another name or end the list.
        names = [" ".join(n.translate(str.maketrans(",{}", ";()")).split()) for n in self.names]
        with TemporaryDirectory(prefix="leafboard-") as folder, catch_warnings(action="ignore"):
            made = Path(folder, "map.hdr")
            envi.save_classification(
                str(made),
                self.values.astype("u1" if len(names) < 256 else "u2"),
                # The library writes in the locale's encoding, so names pass through it as ASCII.
                class_names=[quote(name) for name in ("Unclassified", *names)],
                class_colors=self.palette.tolist(),
                metadata={"description": MAP_MARK} | {k: quote(v) for k, v in placement.items()},
                interleave="bsq",
                byteorder="little",
            )
            with writing(header) as file:
                file.write(unquote(made.read_text()).encode())
            with writing(data) as file:
                file.write(made.with_suffix(".img").read_bytes())
