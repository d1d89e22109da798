"""The built-in classifiers, as data. Adding one takes one file and one entry here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from leafboard_classifiers import spaces
from leafboard_classifiers.spaces import Space

Input = Literal["spectra", "vectors", "feature maps", "images"]


@dataclass(frozen=True)
class Entry:
    """One named classifier.

    Attributes:
        name: What `--models` calls it.
        estimator: What makes the scikit-learn classifier: "module:Class", or the class itself.
        family: One of classic, hybrid-ann, cnn, attention, graph and ensemble, or your own.
        input: "spectra" needs bands in their order along an axis; "vectors" takes any features,
            and of photographs a backbone's pooled ones. "feature maps" and "images" need
            photographs, and get a sequence whose items `np.asarray` reads. Where it depends on the
            settings, the estimator says so in its own `input`.
        summary: A few words for `leafboard list`.
        paper: Where the method comes from.
        cost: Roughly the seconds for a fit on 1,000 x 300 values. Long trials start first.
        settings: Arguments that make the estimator this classifier.
        test_settings: Further arguments that make it quick enough for a test suite.
        space: What tuning tries. Without one, it is never tuned.
        tunes_itself: Whether its `fit` chooses its input and settings, so that it counts as tuned.
        on_photographs: What the name stands for on photographs, if that is another estimator.
    """

    name: str
    estimator: str | Callable[..., Any]
    family: str = "plug-in"
    input: Input = "vectors"
    summary: str = ""
    paper: str = ""
    cost: float = 1
    settings: Mapping[str, Any] = field(default_factory=dict)
    test_settings: Mapping[str, Any] = field(default_factory=dict)
    space: Space | None = None
    on_photographs: Entry | None = None
    tunes_itself: bool = False

    def suited(self, photographs: bool) -> Entry:
        """What the name stands for on photographs, or on other data."""
        other = self.on_photographs if photographs else None
        return self if other is None else replace(other, name=self.name)


def _hybrid(optimizer: str, summary: str) -> Entry:
    return Entry(
        f"ann-{optimizer}",
        "leafboard_classifiers.hybrid.estimator:HybridANN",
        family="hybrid-ann",
        summary=f"MLP, structure by {summary}",
        paper="Benmouna et al. 2022",
        cost=8,
        settings={"optimizer": optimizer},
        space=spaces.ANN,
        test_settings={"evaluations": 6, "epochs": 30},
    )


def _cnn(name: str, convolutions: int, cost: float, tuned_rate: float) -> Entry:
    return Entry(
        name,
        "leafboard_classifiers.networks.cnn:ConvNet",
        family="cnn",
        input="spectra",
        summary=f"1-D CNN of {convolutions} convolutions",
        paper="Benmouna et al. 2022",
        cost=cost,
        settings={"architecture": name},
        space=spaces.cnn(tuned_rate),
        test_settings={"epochs": 3},
    )


def _winner(optimizer: str, neurons: tuple[int, ...], transfers: str, training: str) -> Entry:
    return replace(
        _hybrid(optimizer, ""),
        name=f"ann-{optimizer}-fixed",
        estimator="leafboard_classifiers.hybrid.estimator:FixedANN",
        summary=f"the paper's winner for ann-{optimizer}",
        cost=1,
        settings={"neurons": neurons, "transfers": tuple(transfers.split()), "training": training},
        test_settings={"epochs": 60},
    )


_TRAINING_2023 = {"epochs": 100, "batch_size": 8, "learning_rate": 1e-4}


def _cnn_2023(name: str, summary: str, cost: float, tuned_rate: float = 5e-4) -> Entry:
    settings = {"architecture": name, **_TRAINING_2023}
    return replace(
        _cnn(name, 0, cost, tuned_rate),
        summary=summary,
        paper="Benmouna et al. 2023",
        settings=settings,
        test_settings={"epochs": 1, "learning_rate": 3e-4},
    )


BUILT_IN = (
    Entry(
        "lda",
        "sklearn.discriminant_analysis:LinearDiscriminantAnalysis",
        family="classic",
        summary="linear discriminant analysis",
        space=spaces.LDA,
        paper="Benmouna et al. 2022",
    ),
    Entry(
        "svm",
        "leafboard_classifiers.classic.svm:LinearSVM",
        family="classic",
        summary="linear support vector machine",
        space=spaces.SVM,
        paper="Benmouna et al. 2022",
    ),
    Entry(
        "pls-da",
        "leafboard_classifiers.classic.pls_da:PLSDA",
        family="classic",
        summary="partial least squares discriminant analysis",
        space=spaces.PLS_DA,
    ),
    Entry(
        "shrinkage-lda",
        "sklearn.discriminant_analysis:LinearDiscriminantAnalysis",
        family="classic",
        summary="LDA with Ledoit-Wolf shrinkage",
        space=spaces.SHRINKAGE_LDA,
        settings={"solver": "lsqr", "shrinkage": "auto"},
    ),
    Entry(
        "logistic",
        "leafboard_classifiers.classic.baselines:Logistic",
        family="classic",
        summary="logistic regression",
        space=spaces.LOGISTIC,
    ),
    Entry(
        "rbf-svm",
        "leafboard_classifiers.classic.baselines:RadialSVM",
        family="classic",
        summary="support vector machine with a Gaussian kernel",
        space=spaces.RBF_SVM,
    ),
    Entry(
        "knn",
        "leafboard_classifiers.classic.baselines:NearestNeighbours",
        family="classic",
        summary="k nearest neighbours",
        space=spaces.KNN,
    ),
    Entry(
        "random-forest",
        "sklearn.ensemble:RandomForestClassifier",
        family="ensemble",
        summary="random forest",
        space=spaces.FOREST,
        test_settings={"n_estimators": 10},
    ),
    Entry(
        "gradient-boosting",
        "sklearn.ensemble:HistGradientBoostingClassifier",
        family="ensemble",
        summary="gradient-boosted trees",
        space=spaces.BOOSTING,
        cost=15,
        # Its early stopping would split groups, and its leaves of 20 rows outsize a small class.
        settings={"early_stopping": False, "min_samples_leaf": 5},
        test_settings={"max_iter": 5},
    ),
    Entry(
        "auto",
        "leafboard_classifiers.ensemble.auto:Auto",
        family="ensemble",
        summary="self-tuning ensemble of kernel discriminants",
        tunes_itself=True,
        cost=8,
    ),
    _hybrid("hs", "harmony search"),
    _hybrid("ba", "the bees algorithm"),
    _hybrid("ica", "imperialist competition"),
    replace(_hybrid("random", "random search"), paper=""),
    _winner("hs", (9, 17, 23), "satlins radbas softmax", "trainlm"),
    _winner("ba", (13, 21, 25), "purelin tansig logsig", "trainscg"),
    _winner("ica", (19, 12), "radbas tansig", "trainrp"),
    _cnn("cnn1", 3, cost=4, tuned_rate=1e-3),
    _cnn("cnn2", 5, cost=12, tuned_rate=1e-3),
    _cnn("cnn3", 6, cost=30, tuned_rate=5e-4),
    _cnn("cnn4", 7, cost=50, tuned_rate=5e-4),
    _cnn_2023("cnn-2023", "cnn3 with a first kernel of 12", cost=40),
    _cnn_2023("alexnet", "AlexNet in one dimension", cost=1000, tuned_rate=1e-4),
    _cnn_2023("vgg16", "VGG16 in one dimension", cost=800, tuned_rate=1e-4),
    replace(
        _cnn_2023("attention-cnn", "a gate per band before cnn-2023", cost=40),
        family="attention",
        settings={"architecture": "cnn-2023", "attention": "bands", **_TRAINING_2023},
    ),
    Entry(
        "gcn",
        "leafboard_classifiers.networks.gcn:GraphNet",
        family="graph",
        input="spectra",
        summary="graph network over a pyramid of regions; PND-Net on photographs",
        paper="Bera et al. 2024",
        cost=6,
        test_settings={"epochs": 6},
        space=spaces.GCN,
        on_photographs=Entry(
            "gcn",
            "leafboard_classifiers.photographs.pnd_net:PNDNet",
            family="graph",
            input="feature maps",
            summary="PND-Net",
            paper="Bera et al. 2024",
            cost=20,
            test_settings={"epochs": 6, "width": 32, "learning_rate": 0.003},
        ),
    ),
)

PRESETS: Mapping[str, tuple[str, ...]] = {
    "quick": ("lda", "svm", "pls-da", "ann-ica", "cnn1", "gcn", "auto"),
    "papers": (
        *("lda", "svm", "ann-hs", "ann-ba", "ann-ica"),
        *("cnn1", "cnn2", "cnn3", "cnn4", "attention-cnn", "gcn"),
    ),
}
