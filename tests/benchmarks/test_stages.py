"""Each stage at the papers' size, at ten times the rows, and at 2,001 bands. Data is simulated."""

import pandas as pd
import pytest

import leafboard
import simulated
from command import leafboard_process
from leafboard.audit.dataset import audited
from leafboard.audit.precautions import Precautions
from leafboard_classifiers import create
from leafboard_classifiers.preprocessing.chain import fit_chain, parse_chain
from leafboard_datasets import load

SHORT = {
    "lda": {},
    "svm": {},
    "pls-da": {},
    "ann-ica-fixed": {},
    "cnn1": {"epochs": 1},
    "attention-cnn": {"epochs": 1},
    "gcn": {"epochs": 1},
}


@pytest.fixture(scope="module", params=[(1625, 327), (16250, 327), (1625, 2001)], ids=str)
def file(request, tmp_path_factory):
    rows, bands = request.param
    path = tmp_path_factory.mktemp("data") / f"{rows} x {bands}.csv"
    simulated.table(rows=rows, bands=bands, effect=0.7).to_csv(
        path, index=False, float_format="%.6f"
    )
    return path


@pytest.fixture(scope="module")
def stored(file):
    out = file.with_suffix("")
    leafboard.compare(
        file, models="lda,pls-da", tune=False, cache=False, out=out, report=False, progress=False
    )
    return out


@pytest.fixture
def stage(timed, file):
    return lambda name, work, **options: timed(f"{file.stem}: seconds", name, work, 1, **options)


@pytest.mark.parametrize("reader", [pd.read_csv, load], ids=["pandas", "leafboard"])
def test_load(stage, file, reader):
    stage(f"load: {reader.__name__}", lambda: reader(file))


def test_preprocess(stage, file):
    dataset = load(file)
    stage(
        "preprocess: paper", lambda: fit_chain(parse_chain("paper"), dataset.X, None, dataset.axis)
    )


def test_audit(stage, file):
    dataset = load(file)
    stage("audit", lambda: audited(Precautions(dataset, None, True)))


@pytest.mark.parametrize("step", ["fit", "predict"])
@pytest.mark.parametrize("name", SHORT)
def test_model(stage, file, name, step):
    dataset, model = load(file), create(name, **SHORT[name])
    # Compiles, except for the ANN, whose code depends on the number of rows.
    model.fit(dataset.X[:300], dataset.labels[:300])
    work = {
        "fit": lambda: model.fit(dataset.X, dataset.labels),
        "predict": lambda: model.predict(dataset.X),
    }
    stage(f"{step} {name}", work[step], warm=(name, step) == ("ann-ica-fixed", "fit"))


def test_score(stage, stored):
    stage("score and export", lambda: leafboard.Result.read(stored).write_tables(stored))


def test_draw(stage, stored):
    stage("draw", lambda: leafboard.Result.read(stored).draw(stored))


def test_compare(stage, file):
    options = {"models": "lda,pls-da", "tune": False, "cache": False, "progress": False}
    stage(
        "Python: compare lda, pls-da",
        lambda: leafboard.compare(file, **options).leaderboard,
        warm=False,
    )


# In this order, since later ones read what earlier ones wrote.
COMMANDS = {
    "inspect": "inspect {}",
    "run": "run {} --no-cache --no-tune --models lda,pls-da --out run",
    "report": "report run",
    "baseline": "baseline run --seeds 3 --out baseline.json",
    "check": "check baseline.json",
    "fit auto": "fit {} --model auto --out model",
    "predict": "predict model {} --out predicted.csv",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_command(stage, file, name):
    arguments = [word.format(file) for word in COMMANDS[name].split()]
    stage(
        f"CLI: {name}",
        lambda: leafboard_process(*arguments, cwd=file.parent, check=True),
        warm=False,
    )
