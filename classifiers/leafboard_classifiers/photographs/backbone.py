"""The backbones as data: their names, input normalisation, and where their weights come from."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from leafboard_classifiers.errors import ModelError
from leafboard_datasets import suggestion


class Design(NamedTuple):
    """A backbone's Hugging Face repository and commit, if any, and how it wants RGB from 0 to 1."""

    repository: str | None
    commit: str | None
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    spread: tuple[float, float, float] = (0.229, 0.224, 0.225)


_HALVES = (0.5, 0.5, 0.5)
BACKBONES = {
    "mobilenet-v2": Design(
        "timm/mobilenetv2_100.ra_in1k", "5afa12513b048c79b9147a5d210e9bdc50035481"
    ),
    "resnet50": Design("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"),
    "inception-v3": Design(
        "timm/inception_v3.tv_in1k", "393d84cc85c467d8fbc0dc81a65c04e87a32572c", _HALVES, _HALVES
    ),
    "xception": Design(None, None, _HALVES, _HALVES),
    "resnet18": Design("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf"),
}
DEFAULT_BACKBONE = "mobilenet-v2"
DEFAULT_SIZE = 320
SMALLEST_SIZE, LARGEST_SIZE = 96, 1024


class Backbone(NamedTuple):
    """A pretrained network, the side of the squares that it is shown, and any local weights."""

    name: str = DEFAULT_BACKBONE
    size: int = DEFAULT_SIZE
    weights: str | None = None

    @classmethod
    def named(cls, text: str, weights: Path | None = None) -> Backbone:
        """The backbone written as NAME or NAME:SIZE."""
        name, _, size = (part.strip() for part in text.lower().partition(":"))
        name = next((known for known in BACKBONES if _bare(known) == _bare(name)), name)
        size = size or str(DEFAULT_SIZE)
        if not size.isdecimal() or not SMALLEST_SIZE <= int(size) <= LARGEST_SIZE:
            raise ModelError(
                f'The size in "{text}" must be from {SMALLEST_SIZE} to {LARGEST_SIZE} pixels, as '
                f"in {DEFAULT_BACKBONE}:224."
            )
        return cls(
            name, int(size), None if weights is None else str(weights.expanduser().resolve())
        )

    def __str__(self) -> str:
        return f"{self.name}:{self.size}"

    def weights_file(self) -> Path | None:
        """The local file, or the download from Hugging Face; None where Keras fetches its own.

        Raises:
            ModelError: There is no such backbone, or its weights cannot be had.
        """
        if self.name not in BACKBONES:
            raise ModelError(
                f'There is no backbone "{self.name}".{suggestion(self.name, BACKBONES)} '
                f"The backbones: {', '.join(BACKBONES)}."
            )
        if self.weights is None:
            repository, commit = BACKBONES[self.name][:2]
            return None if repository is None else _downloaded(repository, commit)
        if not (path := Path(self.weights).expanduser()).is_file():
            raise ModelError(f'There is no file "{self.weights}" for the weights of {self.name}.')
        return path

    def digest(self) -> str:
        """Equal for two backbones only if they give the same features."""
        path = self.weights_file()
        content = "keras" if path is None else _hashed(path.resolve(), path.stat().st_mtime_ns)
        return f"{self.name}-{self.size}-{content}"


@lru_cache
def _hashed(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _bare(name: str) -> str:
    return name.replace("-", "").replace("_", "")


@lru_cache
def _downloaded(repository: str, commit: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, "model.safetensors", revision=commit))
    except Exception as error:  # The hub's errors share no base class with its HTTP library's.
        raise ModelError(
            f"Cannot download the weights {repository} ({type(error).__name__}). Try again, or "
            f"save model.safetensors from https://huggingface.co/{repository} and name that "
            "file with --weights."
        ) from error
