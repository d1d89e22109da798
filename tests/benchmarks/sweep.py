"""One process of the CNN sweep: `python sweep.py STACK [CORE]`.

For each line on standard input it trains an epoch of each network, and answers with a line.
"""

import os
import sys

import numpy as np

from leafboard_classifiers import create
from leafboard_classifiers.networks.architectures import ARCHITECTURES, Conv

MODELS = ("cnn2", "cnn3", "cnn4", "attention-cnn")
ROWS, BANDS, CLASSES = 1128, 327, 4
X = np.random.default_rng(0).normal(size=(ROWS, BANDS)).astype("f4")
Y = np.arange(ROWS) % CLASSES


def with_leafboard(model):
    return lambda: model.fit(X, Y)


def with_keras(model):
    import keras
    from keras import layers

    x = spectra = keras.Input((BANDS, 1))
    if model.attention:
        mlp = keras.Sequential(
            [layers.Flatten(), layers.Dense(BANDS // 16, "relu"), layers.Dense(BANDS)]
        )
        pools = (layers.AveragePooling1D(5, 1, "same"), layers.MaxPooling1D(5, 1, "same"))
        x = x * layers.Reshape((BANDS, 1))(keras.ops.sigmoid(mlp(pools[0](x)) + mlp(pools[1](x))))
    for layer in ARCHITECTURES[model.architecture]:
        conv = isinstance(layer, Conv)
        x = (
            layers.Conv1D(layer.filters, layer.kernel, activation="relu")
            if conv
            else layers.MaxPooling1D()
        )(x)
    network = keras.Model(spectra, layers.Dense(CLASSES)(layers.Flatten()(x)))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    network.compile(keras.optimizers.Adam(model.learning_rate), loss)
    return lambda: network.fit(X[..., None], Y, model.batch_size, verbose=0)


def with_torch(model):
    import torch
    from torch import nn

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_flush_denormal(True)
    # Channels-last 2-D layers are PyTorch's fastest way to a 1-D convolution on a CPU.
    trunk, channels = nn.Sequential(), 1
    for layer in ARCHITECTURES[model.architecture]:
        if isinstance(layer, Conv):
            trunk.extend([nn.Conv2d(channels, layer.filters, (1, layer.kernel)), nn.ReLU(True)])
            channels = layer.filters
        else:
            trunk.append(nn.MaxPool2d((1, 2)))
    trunk.extend([nn.Flatten(), nn.LazyLinear(CLASSES)])
    mlp = nn.Sequential(nn.Linear(BANDS, BANDS // 16), nn.ReLU(), nn.Linear(BANDS // 16, BANDS))
    inputs, labels = torch.from_numpy(X)[:, None, None], torch.from_numpy(Y)
    trunk(inputs[:2])
    trunk.to(memory_format=torch.channels_last)
    adam = torch.optim.Adam(
        [*trunk.parameters(), *mlp.parameters()], model.learning_rate, fused=True
    )
    pools = [pool((1, 5), 1, (0, 2)) for pool in (nn.AvgPool2d, nn.MaxPool2d)]

    def epoch():
        for batch in torch.randperm(ROWS).split(model.batch_size):
            x = inputs[batch]
            if model.attention:
                x = x * torch.sigmoid(mlp(pools[0](x)) + mlp(pools[1](x)))
            adam.zero_grad()
            nn.functional.cross_entropy(trunk(x), labels[batch]).backward()
            adam.step()

    return epoch


if __name__ == "__main__":
    if core := sys.argv[2:]:
        os.sched_setaffinity(0, {int(*core)})
    build = {"leafboard": with_leafboard, "torch": with_torch}.get(sys.argv[1], with_keras)
    epochs = [build(create(name, epochs=1, patience=None)) for name in MODELS]
    for _ in sys.stdin:
        for epoch in epochs:
            epoch()
        print("done", flush=True)
