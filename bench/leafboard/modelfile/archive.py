"""The file of a saved model: a zip archive of `model.json` and what that refers to."""

import json
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from sklearn.exceptions import InconsistentVersionWarning

from leafboard.core.errors import describe
from leafboard.modelfile.codec import Decoder, Encoder
from leafboard.modelfile.domain import Domain
from leafboard.modelfile.foreign import PlugIns, trusting
from leafboard.modelfile.trained import Answers, Inputs, Trained
from leafboard.store.ownership import check_writable, in_the_way, is_vacant
from leafboard_classifiers import CandidateModel, ModelError
from leafboard_datasets import MAX_BYTES, DataError, suggestion

FORMAT_VERSION = 1
_FORMAT = "leafboard model"
_HEADER = "model.json"
_LIBRARIES = ("leafboard", "numpy", "scikit-learn", "skops")


def claim(path: Path) -> None:
    """Refuse a path that a model may not be written to."""
    if not is_vacant(path) and not (path.is_file() and read_header(path)):
        raise in_the_way(path, "fit")
    check_writable(path)


def write(trained: Trained, file: BinaryIO) -> PlugIns:
    """Write a model. Returns the plug-ins that reading it will have to trust."""
    with ZipFile(file, "w") as archive:
        encode, check = Encoder(archive), trained.check
        body = {
            "classes": trained.classes.tolist(),
            "inputs": encode.each(trained.inputs._asdict()),
            "steps": encode(trained.estimator.steps_),
            "classifier": encode(trained.estimator.classifier_),
            "classifier_classes": trained.estimator.classes_.tolist(),
            "region": encode.each(trained.domain._asdict()),
            "check": check and encode.each({"X": check[0], **check[1]._asdict()}),
            "probes": encode(trained.probes),
        }
        header = {
            "format": _FORMAT,
            "format_version": FORMAT_VERSION,
            "versions": _versions(),
            "about": trained.about,
            "plug_ins": encode.plug_ins,
        }
        archive.writestr(_HEADER, json.dumps(header | body, indent=1), ZIP_DEFLATED)
        if _unpacked(archive) > MAX_BYTES:
            raise ModelError(f"The model is over the limit of {MAX_BYTES / 1e9:g} GB for a file.")
    return encode.plug_ins


def read(path: Path, trust: Sequence[Any]) -> Trained:
    """The model in a file, which must still give the answers that it gave when it was made."""
    if not path.is_file():
        beside = [other.name for other in path.parent.glob("*")]
        raise ModelError(f"There is no model file {path}.{suggestion(path.name, beside)}")
    if (header := read_header(path)) is None:
        raise ModelError(
            f"{path} is not a model from `leafboard fit`, or it is cut short. The model comes "
            "first: leafboard predict FILE DATA --out CSV."
        )
    with _loading(path, header):
        if header["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{path} was written by a newer leafboard. Upgrade to open it.")
        with ZipFile(path) as archive, trusting(str(path), header["plug_ins"], trust) as trusted:
            return decoded(archive, trusted)


def read_header(path: Path) -> dict[str, Any] | None:
    """A model file's JSON, or None for any other file."""
    try:
        with ZipFile(path) as archive:
            header = json.loads(archive.read(_HEADER)) if _unpacked(archive) <= MAX_BYTES else None
    except BadZipFile, KeyError, ValueError, RuntimeError, EOFError, zlib.error:
        return None
    return header if isinstance(header, dict) and header.get("format") == _FORMAT else None


def decoded(archive: ZipFile, trusted: Sequence[str]) -> Trained:
    """The model in an open archive, checked."""
    stored, decode = json.loads(archive.read(_HEADER)), Decoder(archive, trusted)
    # The check below tells whether another version of scikit-learn matters.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        estimator = CandidateModel(decode(stored["classifier"]))
        estimator.classifier_, estimator.steps_ = estimator.classifier, decode(stored["steps"])
    estimator.classes_ = np.array(stored["classifier_classes"])
    inputs, domain = (
        Inputs(**decode.each(stored["inputs"])),
        Domain(**decode.each(stored["region"])),
    )
    classes, probes = np.array(stored["classes"]), decode(stored.get("probes"))
    trained = Trained(stored["about"], classes, inputs, estimator, domain, probes=probes)
    if stored["check"] is None:
        return trained
    check = decode.each(stored["check"])
    X, answers = check.pop("X"), Answers(**check)
    if not answers.agree(trained.answer(X.copy())):
        raise ValueError("it no longer gives the answers that it gave when it was saved")
    return trained._replace(check=(X, answers))


@contextmanager
def _loading(path: Path, header: dict[str, Any]) -> Iterator[None]:
    """Name the file, and the likely cause, whatever damaged or outdated state raises."""
    try:
        yield
    except ModelError, DataError:
        raise
    except Exception as error:
        then = header["versions"] if isinstance(header.get("versions"), dict) else {}
        changed = [f"{n} {then[n]}" for n, now in _versions().items() if then.get(n, now) != now]
        causes = [f"install {' and '.join(changed)}, which wrote it"] if changed else []
        causes += ["use the plug-in as it then was"] if header.get("plug_ins") else []
        raise ModelError(
            f"{path} cannot be loaded ({describe(error)}). Copy it again, "
            f"{''.join(f'{cause}, ' for cause in causes)}or fit the model again."
        ) from error


def _versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _LIBRARIES}


def _unpacked(archive: ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
