"""The backbones beside timm on PyTorch, and a frozen study beside Keras's `fit`."""

import subprocess
import sys

import numpy as np
import pytest

import leafboard
import simulated
from leafboard.execute.slot import WORKER_ENVIRONMENT
from leafboard_classifiers.photographs.backbone import BACKBONES, DEFAULT_SIZE, Backbone
from leafboard_classifiers.photographs.pretrained import extractor

FROM_TIMM = [name for name, design in BACKBONES.items() if design.repository]
IMAGES = np.random.default_rng(0).integers(256, size=(24, 224, 224, 3), dtype=np.uint8)
PHOTOGRAPHS, FOLDS, EPOCHS = 1200, 5, 20
STUDY = "A frozen five-fold study: seconds, whole machine"

KERAS_FIT = """
import sys, time
import numpy as np
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.photographs import head, pnd_net, pretrained

size, layout = int(sys.argv[2]), pnd_net.PNDNet().head_shape
if sys.argv[1] == "stock":
    backbone = keras.applications.MobileNetV2((size, size, 3), include_top=False, weights=None)
else:
    backbone = pretrained.backbone_model("mobilenet-v2", size)
backbone.trainable = False
pooling = head.pooling_model(backbone.output_shape[1:], layout)
model = keras.Sequential([backbone, pooling, head.head_model(pooling.output_shape[1:], 3, layout)])
model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
X, y = np.random.default_rng(0).random((36, size, size, 3), "f4"), np.arange(36) % 3
model.fit(X[:12], y[:12], 12, verbose=0)
start = time.perf_counter()
model.fit(X, y, 12, epochs=3, verbose=0)
print((time.perf_counter() - start) / 108)
"""


def timm_features(name):
    import timm
    import torch

    torch.set_num_threads(1)
    model = timm.create_model(f"hf-hub:{BACKBONES[name].repository}", pretrained=True)
    model, scaling = model.eval().to(memory_format=torch.channels_last), model.pretrained_cfg
    mean, spread = (255 * torch.tensor(scaling[key]) for key in ("mean", "std"))

    @torch.inference_mode()
    def features(images, batch):
        inputs = ((torch.tensor(images) - mean) / spread).permute(0, 3, 1, 2)
        maps = [model.forward_features(part) for part in inputs.split(batch)]
        return torch.cat(maps).permute(0, 2, 3, 1).numpy()

    return features


@pytest.mark.parametrize("name", FROM_TIMM)
def test_features_equal_timms(name):
    ours, theirs = extractor(Backbone(name, 224))(IMAGES[:2]), timm_features(name)(IMAGES[:2], 2)
    np.testing.assert_allclose(ours, theirs, atol=1e-4 * theirs.max())


@pytest.mark.parametrize("batch", [None, 1, 8])
@pytest.mark.parametrize("name", FROM_TIMM)
def test_extraction(timed, name, batch):
    features = timm_features(name) if batch else extractor(Backbone(name, 224))
    arguments = (IMAGES, batch) if batch else (IMAGES,)
    peer = f"timm, batches of {batch}" if batch else "leafboard"
    group = f"{name}: ms an image of 224 x 224, one core"
    timed(group, peer, lambda: features(*arguments), rounds=2, per=len(IMAGES) / 1000)


def test_frozen_study(timed, tmp_path):
    folder = simulated.photographs(tmp_path / "leaves", PHOTOGRAPHS // 3)

    def study():
        assert leafboard.compare(folder, models="gcn", folds=FOLDS, progress=False).ok

    timed(STUDY, "leafboard", study, rounds=1, warm=False)


@pytest.mark.parametrize("layers", ["stock", "leafboard's"])
def test_keras_fit_extrapolated_from_three_short_epochs(figures, layers, monkeypatch):
    for name in WORKER_ENVIRONMENT:
        monkeypatch.delenv(name, raising=False)
    each = subprocess.check_output([sys.executable, "-c", KERAS_FIT, layers, str(DEFAULT_SIZE)])
    passes = PHOTOGRAPHS * (FOLDS - 1) * EPOCHS
    figures.setdefault(STUDY, {})[f"Keras fit, {layers} layers (extrapolated)"] = (
        float(each) * passes
    )
