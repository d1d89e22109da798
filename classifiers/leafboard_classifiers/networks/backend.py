"""The one place that imports Keras, so that it always runs on JAX."""

import os

os.environ["KERAS_BACKEND"] = "jax"

import keras

if keras.backend.backend() != "jax":
    raise ImportError(
        f"leafboard's networks need Keras on JAX, but it was imported on {keras.backend.backend()}."
        " Set KERAS_BACKEND=jax before importing Keras."
    )

__all__ = ["keras"]
