"""Find out before training whether a candidate can be saved."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from leafboard.core.errors import describe
from leafboard.modelfile import archive
from leafboard.modelfile.codec import Decoder, Encoder
from leafboard.modelfile.trained import Trained
from leafboard_classifiers import CandidateModel, ModelError

ROWS_PER_CLASS = 12


def check_settings(name: str, unfitted: CandidateModel) -> None:
    """Refuse a classifier or a step that cannot be stored even before it is fitted."""
    with _refusing(name), ZipFile(io.BytesIO(), "w") as stored:
        encode = Encoder(stored)
        described = encode([unfitted.classifier, *unfitted.preprocess])
        Decoder(stored, list(encode.plug_ins.values()))(described)


def try_on_a_few(name: str, train_on_a_few: Callable[[], Trained]) -> None:
    """Refuse what cannot be stored once fitted, which only a fit can show."""
    with warnings.catch_warnings(action="ignore"):
        try:
            trained = train_on_a_few()
        except Exception:  # It may need more rows. The real fit will tell.
            return
    check_round_trip(name, trained)


def check_round_trip(name: str, trained: Trained) -> None:
    """Refuse a model that does not come back from its file with the same answers."""
    with _refusing(name):
        plug_ins = archive.write(trained, file := io.BytesIO())
        with ZipFile(file) as stored:
            archive.decoded(stored, list(plug_ins.values()))


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ModelError(
            f"{name} cannot be saved without pickle ({describe(error)}). It may hold numbers, "
            "text, arrays, scikit-learn estimators, and classes and functions that are defined at "
            "the top of a module: no lambda, open file or compiled code."
        ) from error
