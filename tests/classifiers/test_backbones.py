"""The backbones. `tests/benchmarks/test_photographs.py` compares their features with timm's."""

import jax
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from leafboard_classifiers import ModelError
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.program import program, without_values
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.photographs.pretrained import (
    backbone_model,
    extractor,
    pretrained_weights,
)


@pytest.mark.parametrize(
    ("name", "side", "parameters"),
    # torchvision's published counts, less the classifiers.
    [
        ("resnet50", 7, 25_557_032 - 2_049_000),
        ("mobilenet-v2", 7, 3_504_872 - 1_281_000),
        ("inception-v3", 5, 27_161_264 - 2_049_000 - 3_326_696),
    ],
)
def test_sizes_are_the_published_ones(name, side, parameters):
    model = program(backbone_model, name, 224).model
    assert model.output_shape[1:3] == (side, side)
    assert sum(np.prod(variable.shape) for variable in model.trainable_variables) == parameters


def test_xception_with_a_weights_file_equals_keras_own(tmp_path):
    rng = np.random.default_rng(0)

    def drawn(variable):
        if variable.ndim == 1:
            return rng.uniform(0.5, 1, variable.shape).astype("f4")
        return rng.standard_normal(variable.shape, "f4") / float(np.prod(variable.shape[:3]) ** 0.5)

    with without_values() as scope:
        stock = keras.applications.Xception(include_top=False, weights=None)
        weights = [
            list(map(drawn, v)) for v in (stock.trainable_weights, stock.non_trainable_weights)
        ]
        for variables, values in zip(
            (stock.trainable_weights, stock.non_trainable_weights), weights, strict=True
        ):
            for update in zip(variables, values, strict=True):
                scope.add_update(update)
        stock.save_weights(file := tmp_path / "xception.weights.h5")
    images = rng.integers(256, size=(1, 96, 96, 3)).astype("f4")
    normalised = keras.applications.xception.preprocess_input(images.copy())
    expected = jax.jit(stock.stateless_call)(*weights, normalised)[0]
    ours = extractor(Backbone("xception", 96, str(file)))(images)
    np.testing.assert_allclose(ours, expected, atol=1e-4 * np.abs(expected).max())


def test_a_file_that_lacks_a_weight_or_is_of_another_network_is_refused(tmp_path):
    whole = Backbone("mobilenet-v2").weights_file()
    stored = load_file(whole)
    del stored["blocks.3.1.bn2.running_var"]
    save_file(stored, tmp_path / "cut.safetensors")
    with pytest.raises(ModelError, match=r"lacks blocks\.3\.1\.bn2\.running_var"):
        pretrained_weights(Backbone("mobilenet-v2", 224, str(tmp_path / "cut.safetensors")))
    with pytest.raises(ModelError, match="does not give the weights of resnet50"):
        pretrained_weights(Backbone("resnet50", 224, str(whole)))


def test_a_failed_download_is_an_error_that_names_the_way_out(monkeypatch):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(ModelError, match=r"timm/inception_v3.*--weights"):
        Backbone("inception-v3").digest()


def test_names_are_forgiving_and_sizes_are_bounded():
    assert Backbone.named("ResNet-50:128") == Backbone("resnet50", 128)
    with pytest.raises(ModelError, match="from 96 to 1024"):
        Backbone.named("resnet50:20")
    with pytest.raises(ModelError, match='Did you mean "mobilenet-v2"'):
        Backbone.named("mobilenet").digest()
