"""A run's folder: `run.json`, and under `records/` the datasets' labels and each trial's record."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from leafboard.console.terminal import say
from leafboard.core.errors import StudyError
from leafboard.core.portable import relative
from leafboard.core.record import Record
from leafboard.core.run import FORMAT_VERSION, Profile, Run, Truth, migrated
from leafboard.store.drawn import PAGE, Drawn
from leafboard.store.files import read_arrays, read_record, replacing, write_record
from leafboard.store.ownership import LIST, Exports

TABLES = (
    "leaderboard",
    "per_class",
    "folds",
    "confusion",
    "predictions",
    "diagnostics",
    "pairs",
    "summary",
)
_LOCK = ".leafboard-lock"
_OURS = ("run.json", "records", "figures", PAGE, *(f"{table}.csv" for table in TABLES))


class RunFolder:
    """Stores a run as it happens, and reads it back."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self.tables = Exports(self.path, "run")
        self._records = self.path / "records"

    @contextmanager
    def storing(self, run: Run) -> Iterator[None]:
        """Make the folder this run's for a while, unless that would lose files or results."""
        self._refuse_to_overwrite(self._manifest(), run)
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise StudyError(
                f"Another run is writing to {self.path}. Wait for it, or choose another --out."
            ) from None
        with held:
            self._begin(run)
            yield

    def set_unlisted_aside(self) -> None:
        """Move the exports of a run that has no list of them, since any may have been edited."""
        if not (self.path / LIST).exists() and (manifest := self._manifest()) is not None:
            self._set_aside(manifest, "tables and figures", ", in case you have edited any")

    def _set_aside(self, manifest: dict[str, Any], what: str, why: str, *more: Path) -> None:
        drawn = Drawn(self.path, [facts["name"] for facts in manifest["datasets"]])
        if found := [*filter(Path.exists, [*self._table_paths(), *more]), *drawn.present()]:
            names = ("earlier" + f"-{number}" * (number > 1) for number in count(1))
            aside = next(self.path / name for name in names if not (self.path / name).exists())
            for path in found:
                moved = aside / path.relative_to(self.path)
                moved.parent.mkdir(parents=True, exist_ok=True)
                path.rename(moved)
            say(f"Moved the earlier {what} to {aside}{why}.")

    def _table_paths(self) -> list[Path]:
        return [self.path / f"{table}.csv" for table in TABLES]

    def _begin(self, run: Run) -> None:
        # Another run may have come and gone since the first look.
        earlier = self._manifest()
        self._refuse_to_overwrite(earlier, run)
        if earlier is not None and earlier["format_version"] < FORMAT_VERSION:
            why = ", since an earlier release made it"
            self._set_aside(earlier, "run", why, self.path / "run.json", self._records)
        self.set_unlisted_aside()
        (self.path / LIST).touch()
        for path in self._table_paths():
            self.tables.claim(path)
        if earlier is not None:
            self._drop_outdated(earlier, run)
        with replacing(self.path / "run.json") as file:
            # The study's paths start there. It is relative, so a project can move as a whole.
            home = {"working_directory": relative(Path.cwd(), self.path.resolve())}
            file.write(json.dumps(run.manifest | home, indent=1, ensure_ascii=False).encode())
        self._records.mkdir(exist_ok=True)
        for index, truth in enumerate(run.truths.values()):
            with replacing(self._records / f"dataset-{index}.npz") as file:
                np.savez_compressed(file, **_packed(truth))

    def add(self, key: str, record: Record) -> None:
        """Store one trial's record."""
        write_record(replace(record, sources={}), self._records / f"{key}.npz")

    def read(self) -> Run:
        """The stored run, with the records of the trials that ended."""
        manifest = self._manifest()
        if manifest is None:
            raise StudyError(f"{self.path} holds no run.json from `leafboard run`.")
        truths = [self._truth(index, facts) for index, facts in enumerate(manifest["datasets"])]
        records = self._stored(_keys(manifest))
        return Run(manifest, {truth.name: truth for truth in truths}, records)

    def _drop_outdated(self, earlier: dict[str, Any], run: Run) -> None:
        """Delete records of other code, and the earlier report, lest they outlast this run."""
        now = {row["digest"] for row in run.manifest["rows"]}
        for row in earlier["rows"]:
            for key in () if row["digest"] in now - {None} else row["trials"]:
                (self._records / f"{key}.npz").unlink(missing_ok=True)
        Drawn(self.path, [facts["name"] for facts in earlier["datasets"]]).replace({})

    def _manifest(self) -> dict[str, Any] | None:
        try:
            manifest: dict[str, Any] = json.loads((self.path / "run.json").read_bytes())
            version, _ = manifest["format_version"], manifest["versions"]["leafboard"]
        except FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError:
            return None
        if version > FORMAT_VERSION:
            raise StudyError(f"{self.path} was written by a newer leafboard. Upgrade to open it.")
        return migrated(manifest)

    def _truth(self, index: int, facts: dict[str, Any]) -> Truth:
        path = self._records / f"dataset-{index}.npz"
        with suppress(TypeError):  # An array is missing.
            if (arrays := read_arrays(path)) is not None:
                return _unpacked(facts, arrays)
        raise StudyError(f"{path} is damaged or missing. Run the study again to mend it.")

    def _stored(self, keys: set[str]) -> dict[str, Record]:
        records = {key: read_record(self._records / f"{key}.npz") for key in keys}
        return {key: record for key, record in records.items() if record is not None}

    def _refuse_to_overwrite(self, earlier: dict[str, Any] | None, run: Run) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise StudyError(f"--out {self.path} is a file. Name a folder.")
        if earlier is None:
            if foreign := [name for name in _OURS if (self.path / name).exists()]:
                raise StudyError(
                    f"{self.path} already holds {foreign[0]}, which is not from a leafboard run. "
                    "Choose another --out."
                )
            return
        if earlier["format_version"] < FORMAT_VERSION:
            return
        scored_alike = all(
            earlier["study"][s] == run.manifest["study"][s] for s in ("merge", "rank_by")
        )
        dropped = self._stored(_keys(earlier) - (_keys(run.manifest) if scored_alike else set()))
        if any(record.status == "ok" for record in dropped.values()):
            raise StudyError(
                f"{self.path} holds the results of another study, which this one would replace. "
                "Choose another --out, or delete that folder."
            )


def _packed(truth: Truth) -> dict[str, Any]:
    arrays = {name: value for name, value in vars(truth).items() if isinstance(value, np.ndarray)}
    arrays |= {f"test {repeat} {fold}": test for (repeat, fold), test in truth.tests.items()}
    for chain, (axis, mean, sd) in truth.spectra.items():
        arrays[f"spectra {chain}"] = np.vstack([axis, mean, sd])
    return arrays


def _unpacked(facts: dict[str, Any], arrays: dict[str, Any]) -> Truth:
    tests, spectra = {}, {}
    for key in list(arrays):
        kind, _, which = key.partition(" ")
        if kind == "test":
            repeat, fold = map(int, which.split())
            tests[repeat, fold] = arrays.pop(key)
        elif kind == "spectra":
            rows = arrays.pop(key)
            spectra[which] = Profile(rows[0], *np.split(rows[1:], 2))
    return Truth(facts, groups=arrays.pop("groups", None), tests=tests, spectra=spectra, **arrays)


def _keys(manifest: dict[str, Any]) -> set[str]:
    return {key for row in manifest["rows"] for key in row["trials"]}
