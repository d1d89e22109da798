"""A backbone as a Keras model, with its ImageNet weights."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import jax
import numpy as np
from safetensors.numpy import load_file

from leafboard_classifiers.errors import ModelError
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.program import Weights, program, without_values
from leafboard_classifiers.photographs.backbone import BACKBONES, Backbone
from leafboard_classifiers.photographs.trunks import TRUNKS
from leafboard_datasets import Floats

_TORCH_NAMES = {
    "kernel": "weight",
    "gamma": "weight",
    "beta": "bias",
    "moving_mean": "running_mean",
    "moving_variance": "running_var",
}


def backbone_model(name: str, size: int) -> keras.Model:
    """From RGB values of 0 to 255 (batch, size, size, 3) to maps (batch, side, side, channels)."""
    images, design = keras.Input((size, size, 3)), BACKBONES[name]
    gain = 1 / np.array(design.spread)
    normalised = keras.layers.Rescaling(gain / 255, -gain * design.mean)(images)
    return keras.Model(images, TRUNKS[name](normalised), name="backbone")


def pretrained_weights(backbone: Backbone) -> Weights:
    """The values for `backbone_model`. Any that are missing or misshapen are a ModelError."""
    file = backbone.weights_file()
    try:
        if file is None or BACKBONES[backbone.name].repository is None:
            return _from_keras(file)
        return _from_timm(program(backbone_model, backbone.name, backbone.size).model, file)
    except Exception as error:  # Keras raises a bare Exception when its download fails.
        raise ModelError(
            f"{file or 'The download'} does not give the weights of {backbone.name}: "
            f"{' '.join(str(error).split())[:200]}. Name a file of those with --weights."
        ) from error


@lru_cache(maxsize=1)
def extractor(backbone: Backbone) -> Callable[[Any], Floats]:
    """The frozen backbone, as a function from images that `backbone_model` takes to their maps."""
    weights = jax.device_put(pretrained_weights(backbone))
    return lambda images: program(backbone_model, *backbone[:2]).outputs(weights, images)


def _from_timm(model: keras.Model, file: Path) -> Weights:
    stored = load_file(file)

    def value(variable: keras.Variable) -> Floats:
        name = f"{variable.path.split('/')[-2]}.{_TORCH_NAMES[variable.name]}"
        if name not in stored:
            raise ValueError(f"it lacks {name}")
        array = stored[name].astype(np.float32)
        if array.ndim == 4:
            depthwise = array.shape[1] == 1
            array = array.transpose((2, 3, 0, 1) if depthwise else (2, 3, 1, 0))
        if array.shape != variable.shape:
            raise ValueError(f"its {name} has the shape {stored[name].shape}")
        return np.ascontiguousarray(array)

    return _weights(model, value)


def _from_keras(file: Path | None) -> Weights:
    source = "imagenet" if file is None else str(file)
    with without_values() as scope:
        model = keras.applications.Xception(include_top=False, weights=source)

    def value(variable: keras.Variable) -> Floats:
        if (loaded := scope.get_current_value(variable)) is None:
            raise ValueError(f"it lacks {variable.path}")
        return np.array(loaded)

    return _weights(model, value)


def _weights(model: keras.Model, value: Callable[[keras.Variable], Floats]) -> Weights:
    variables = model.trainable_variables, model.non_trainable_variables
    return Weights(*([value(variable) for variable in part] for part in variables))
