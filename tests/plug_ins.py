"""Classifiers that misbehave, for tests of the harness."""

import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from threadpoolctl import threadpool_info


class Wrapped(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.before()
        self.lda_ = LinearDiscriminantAnalysis().fit(X, y)
        self.classes_ = self.lda_.classes_
        return self

    def before(self):
        pass

    def predict(self, X):
        return self.lda_.predict(X)


class Raises(Wrapped):
    def before(self):
        raise RuntimeError("no [bold]luck[/bold]")


class Exits(Wrapped):
    def before(self):
        sys.exit(3)


class Crashes(Wrapped):
    def before(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Hangs(Wrapped):
    def __init__(self, pid_folder=None):
        self.pid_folder = pid_folder

    def before(self):
        if self.pid_folder:
            (Path(self.pid_folder) / str(os.getpid())).touch()
        time.sleep(600)


class SlowImport(Wrapped):
    heavy_modules = ("slow_to_import",)


class Chatty(Wrapped):
    def before(self):
        print("chatter")
        warnings.warn("mind the gap", stacklevel=1)


class Invents(Wrapped):
    def predict(self, X):
        return np.full(len(X), "mildew")


class Reversed(Wrapped):
    def fit(self, X, y):
        self.classes_ = super().fit(X, y).classes_[::-1]
        return self

    def predict_proba(self, X):
        return self.lda_.predict_proba(X)[:, ::-1]


class CountsThreads(Wrapped):
    def diagnostics(self):
        return {"notes": [f"threads: { ({pool['num_threads'] for pool in threadpool_info()}) }"]}


class Logged(Wrapped):
    """Random, slow if asked, and it leaves a file named after its process for every fit."""

    def __init__(self, log=None, seconds=0, random_state=None):
        self.log = log
        self.seconds = seconds
        self.random_state = random_state

    def before(self):
        (Path(self.log) / f"{os.getpid()}-{time.time_ns()}").touch()
        time.sleep(self.seconds)

    def predict(self, X):
        return np.random.default_rng(self.random_state).choice(self.classes_, len(X))


class Spy(TransformerMixin, BaseEstimator):
    fitted_on = None

    def fit(self, X, y=None):
        Spy.fitted_on = X
        return self

    def transform(self, X):
        return X


class OwnWords(Wrapped):
    """Means something else by the names that pipelines and the harness use."""

    def __init__(self, steps=100):
        self.steps = steps

    def diagnostics(self):
        return {"parameters": {"C": 1}, "compile_s": "none"}


class Fussy(Wrapped):
    """Predicts once."""

    def predict(self, X):
        if vars(self).setdefault("first_", X) is not X:
            raise RuntimeError("asked too often")
        return super().predict(X)


class Forgetful(Wrapped):
    def __init__(self, depth=3):
        self.levels = depth


class Spawns(Wrapped):
    """Leaves a process behind whose parent has ended."""

    def __init__(self, pid_folder=None):
        self.pid_folder = pid_folder

    def before(self):
        sleeper = "[sys.executable, '-c', 'import time; time.sleep(600)']"
        start = f"import subprocess as s, sys; print(s.Popen({sleeper}, stdout=s.DEVNULL).pid)"
        pid = subprocess.check_output([sys.executable, "-c", start], text=True)
        (Path(self.pid_folder) / pid.strip()).touch()


class Slow(Wrapped):
    def before(self):
        time.sleep(0.1)


class NeverWilt(Wrapped):
    def predict(self, X):
        return np.where((y := super().predict(X)) == "wilt", "rust", y)
