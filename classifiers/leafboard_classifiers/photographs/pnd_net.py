"""PND-Net (Bera et al. 2024) for photographs."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from leafboard_classifiers.base import Rows, Validation
from leafboard_classifiers.constraints import Interval, StrOptions, at_least
from leafboard_classifiers.networks.estimator import TrainedByEpochs
from leafboard_classifiers.networks.gcn import GRAPH_CONSTRAINTS, check_levels
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.photographs.head_shape import HeadShape
from leafboard_classifiers.photographs.stream import Items, as_items
from leafboard_classifiers.registry import Input
from leafboard_datasets import Floats

if TYPE_CHECKING:
    from leafboard_classifiers.photographs.stages import Frozen

ABLATIONS = ("backbone-only", "regions-only", "no-pyramid", "no-gcn", "one-layer", "width-1024")


class PNDNet(TrainedByEpochs):
    """A pretrained backbone, regions, a pyramid whose bins are nodes, and graph convolutions.

    `X` is a sequence of whatever `np.asarray` turns into a backbone's feature maps (height, width,
    channels) or, with `fine_tune`, into RGB images. Items are read as they are needed.

    Args:
        fine_tune: Train the backbone too, on augmented images and by SGD, as the paper does.
            Otherwise it is frozen, and Adam trains the rest.
        regions: The upsampled map is averaged over this many regions a side.
        levels: The bins a side at each level of the pyramid. Each must divide `regions`.
        graph: "complete", as in the paper, or "neighbours", which joins bins that touch.
        layers: How many graph convolutions.
        width: Their features. None keeps the backbone's channels.
        dropout: The share of features dropped before the last layer.
        ablation: One of the paper's, in `ABLATIONS`. It overrides the settings above.
        epochs: None is 20, or 150 with `fine_tune`. In the last third the rate is a fifth.
        batch_size: Rows in each step.
        learning_rate: The optimizer's step size.
        patience: Stop after this many epochs without a lower validation error or loss. None, as in
            the paper, sets no rows aside.
        scale: Bring a frozen backbone's maps to a mean square of 1.
        random_state: Seeds the weights, the batches, dropout and the augmentation.
    """

    heavy_modules = (
        "leafboard_classifiers.photographs.stages",
        "leafboard_classifiers.networks.training",
    )
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TrainedByEpochs._parameter_constraints,
        **GRAPH_CONSTRAINTS,
        "fine_tune": ["boolean"],
        "regions": [Interval(Integral, 1, 48, closed="both")],
        "layers": [at_least(0)],
        "width": [at_least(1), None],
        "ablation": [StrOptions(set(ABLATIONS)), None],
        "epochs": [at_least(1), None],
    }

    def __init__(
        self,
        fine_tune: bool = False,
        regions: int = 12,
        levels: Sequence[int] = (3, 4),
        graph: str = "complete",
        layers: int = 2,
        width: int | None = None,
        dropout: float = 0.3,
        ablation: str | None = None,
        epochs: int | None = None,
        batch_size: int = 12,
        learning_rate: float = 0.001,
        patience: int | None = None,
        scale: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.fine_tune = fine_tune
        self.regions = regions
        self.levels = levels
        self.graph = graph
        self.layers = layers
        self.width = width
        self.dropout = dropout
        self.ablation = ablation
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.scale = scale
        self.random_state = random_state

    @property
    def input(self) -> Input:
        """What `X` must hold."""
        return "images" if self.fine_tune else "feature maps"

    @property
    def head_shape(self) -> HeadShape:
        """The network's shape."""
        pyramid = (self.regions, tuple(self.levels))
        whole = HeadShape(
            *pyramid, self.graph, self.layers, self.width, self.dropout, self.ablation
        )
        return {
            None: whole,
            "backbone-only": whole._replace(regions=1, levels=(1,), layers=0),
            "regions-only": whole._replace(levels=(self.regions,), layers=0),
            "no-pyramid": whole._replace(levels=(self.regions,)),
            "no-gcn": whole._replace(layers=0),
            "one-layer": whole._replace(layers=1),
            "width-1024": whole._replace(width=1024),
        }[self.ablation]

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        validation: Validation | None = None,
        backbone: Backbone | None = None,
    ) -> Self:
        """Train on maps or images, and their labels (rows,).

        With `patience`, `validation` is a pair (X, y) to stop by; without it, whole `groups` are
        held out. `backbone` is the one to fine-tune.
        """
        if self.fine_tune:
            self.backbone_ = backbone or Backbone()
        else:
            self.map_shape_ = np.shape(X[0])
        self._fit(X, y, groups, validation)
        return self

    def embed(self, X: Any) -> Floats:
        """The backbone's pooled features, shape (rows, channels)."""
        chunks = self._stage().maps(as_items(X))
        return np.concatenate([maps.mean(axis=(1, 2)) for maps in chunks])

    def grad_cam(self, X: Any, labels: ArrayLike) -> Floats:
        """Grad-CAM for each row's label, from 0 to 1, on the map's grid: (rows, height, width).

        With `fine_tune` the grid covers the middle seven eighths of the image.
        """
        stage, codes = self._stage(), np.searchsorted(self.classes_, np.asarray(labels))
        return stage.grad_cam(np.concatenate(list(stage.maps(as_items(X)))), codes)

    def _validate_params(self) -> None:
        super()._validate_params()
        check_levels(self.regions, self.levels)

    def _validated(self, X: Any, y: Any, reset: bool) -> Any:
        if np.ndim(X[0]) != 3:
            raise ValueError(f"X must hold {self.input}, not arrays of shape {np.shape(X[0])}.")
        return as_items(X) if isinstance(y, str) else (as_items(X), column_or_1d(y))

    def _fit_scale(self, rows: Rows) -> Rows:
        self.scale_ = self._stage().fit_scale(rows.X) if self.scale else 1
        return rows

    def _scaled(self, X: Floats) -> Floats:
        """The items as they are: their nodes are scaled when they are read."""
        return X

    def _train(self, rows: Rows, held: Rows | None, rng: np.random.Generator) -> tuple[Any, Any]:
        from leafboard_classifiers.networks.training import Schedule, train

        optimizer, usual = ("sgd", 150) if self.fine_tune else ("adam", 20)
        epochs, rate, stage = self.epochs or usual, self.learning_rate, self._stage()
        return train(
            stage.program,
            rows._replace(X=stage.inputs(rows.X, rng)),
            held and held._replace(X=stage.inputs(held.X)),
            Schedule(epochs, self.batch_size, rate, self.patience, optimizer, -(-2 * epochs // 3)),
            rng,
            stage.pretrained(),
        )

    def _logits(self, X: Items) -> Floats:
        stage = self._stage()
        return stage.program.outputs(self.weights_, stage.inputs(X))

    def _stage(self) -> Frozen:
        from leafboard_classifiers.photographs.stages import FineTuned, Frozen

        return FineTuned(self) if self.fine_tune else Frozen(self)
