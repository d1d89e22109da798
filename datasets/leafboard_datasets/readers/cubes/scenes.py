"""Make a Table from one cube, or from a manifest of cubes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.resampling import common_axis, resampled
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed
from leafboard_datasets.readers.cubes.areas import areas
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.cubes.opening import mask_beside, open_cube
from leafboard_datasets.readers.cubes.sampling import Pixels, take_samples
from leafboard_datasets.readers.in_memory import from_spectra
from leafboard_datasets.readers.manifest import Manifest

_HOW_TO_LABEL = "Give a label mask with --mask, or list the cubes in a table of path,label."


@dataclass(frozen=True, eq=False)
class _Scene:
    """What is kept of a cube once it is sampled, so that only one is open at a time."""

    title: str
    shape: tuple[int, ...]
    has_axis: bool
    how: Reading
    found_mask: bool
    samples: Pixels
    unit: str | None


def read_cube(cube: Cube, how: Reading) -> Table:
    """The samples of a cube. Its mask gives their classes, and its regions are the groups."""
    [scene] = _sample([(cube.path.name, cube, how)])
    if not scene.how.mask:
        table = _join(cube.path.name, [scene], pd.DataFrame())
        return replace(table, name=cube.path.stem, unlabelled=_HOW_TO_LABEL)
    facts = pd.DataFrame({"label": scene.samples.classes, "region": scene.samples.regions})
    area = areas(scene.samples, scene.shape[1], how.patch or 1)
    table = _join(cube.path.name, [scene], facts if area is None else facts.assign(area=area))
    return replace(table, name=cube.path.stem, group=1, wider_group=None if area is None else 2)


def read_cubes(manifest: Manifest, how: Reading) -> Table:
    """The samples of the listed cubes, each with the cells of its row. A cube is a group."""
    paths, titles = manifest.paths(), manifest.table.text(manifest.column).tolist()
    files = [manifest.companions(name, getattr(how, name)) for name in ("mask", "white", "dark")]
    hows = [how.but(mask=m, white=w, dark=d) for m, w, d in zip(*files, strict=True)]
    manifest.check_distinct([(p.resolve(), mask) for p, mask in zip(paths, files[0], strict=True)])
    scenes = _sample(zip(titles, (open_cube(path, how.sheet) for path in paths), hows, strict=True))
    facts = manifest.facts()
    facts = facts.iloc[np.repeat(facts.index, [len(scene.samples.X) for scene in scenes])]
    if not manifest.table.named("label") and any(scene.how.mask for scene in scenes):
        facts = facts.assign(label=np.concatenate([scene.samples.classes for scene in scenes]))
    table = _join(manifest.table.source, scenes, facts)
    return manifest.stamp(replace(table, group=manifest.column))


def _sample(cubes: Iterable[tuple[str, Cube, Reading]]) -> list[_Scene]:
    scenes, cells = [], 0
    for title, cube, asked in cubes:
        how = asked.but(mask=asked.mask or mask_beside(cube.path))
        samples = take_samples(cube, how, cells)
        cells += samples.X.size
        has_axis, found_mask = cube.axis is not None, how.mask != asked.mask
        scenes.append(
            _Scene(title, cube.values.shape, has_axis, how, found_mask, samples, cube.unit)
        )
    return scenes


def _join(source: str, scenes: list[_Scene], facts: pd.DataFrame) -> Table:
    _check_alike(source, scenes)
    parts = [scene.samples for scene in scenes]
    axis, notes = common_axis(source, [part.axis for part in parts], [s.title for s in scenes])
    spectra = [resampled(part.X, part.axis, axis) for part in parts]
    X = spectra[0] if len(spectra) == 1 else np.concatenate(spectra)
    starts = np.cumsum([0, *(scene.shape[0] * scene.shape[1] for scene in scenes)])
    positions = np.concatenate([starts[i] + part.pixels for i, part in enumerate(parts)])
    images = [(scene.title, scene.shape[1]) for scene in scenes]

    def place(row: int) -> str:
        i = int(np.searchsorted(starts, positions[row], side="right")) - 1
        title, width = images[i]
        pixel = f"pixel {divmod(int(positions[row] - starts[i]), width)}"
        return f"{pixel} of {title}" if len(images) > 1 else pixel

    table = from_spectra(source, facts, X, axis)
    table = replace(table, unit=scenes[0].unit, keeps_overlap=True)
    return replace(table, positions=positions, place=place, notes=(*_notes(scenes), *notes))


def _check_alike(source: str, scenes: list[_Scene]) -> None:
    """Bands that are only numbered cannot be resampled, and counts are not reflectance."""
    kinds = [
        ("wavelengths" if scene.has_axis else f"{scene.shape[2]} bands without wavelengths")
        + (" and a white reference" if scene.how.white else "")
        for scene in scenes
    ]
    for kind, scene in zip(kinds, scenes, strict=True):
        if kind != kinds[0]:
            raise DataError(
                f"{source}: {scenes[0].title} has {kinds[0]}, and {scene.title} has {kind}. "
                "List cubes that were saved and calibrated alike."
            )


def _notes(scenes: list[_Scene]) -> list[str]:
    first, count = scenes[0], sum(len(scene.samples.X) for scene in scenes)
    side = first.how.patch or 1
    taken = counted(count, f"{side} x {side} patch mean" if side > 1 else "pixel")
    cubes = f"a cube of {' x '.join(map(str, first.shape))}"
    notes = [f"Read {taken} from {cubes if len(scenes) == 1 else f'{len(scenes):,} cubes'}."]
    if masks := [scene.how.mask.name for scene in scenes if scene.how.mask and scene.found_mask]:
        notes.append(f"Took the mask beside the cube: {listed(masks, most=4)}.")
    if first.how.white:
        notes.append("Calibrated to reflectance, as (raw - dark) / (white - dark).")
    left_out = sum((Counter(scene.samples.left_out) for scene in scenes), Counter[str]())
    notes += [f"Left out {counted(n, 'pixel')} {why}." for why, n in left_out.items()]
    return [*notes, *dict.fromkeys(note for scene in scenes for note in scene.samples.notes)]
