"""Trials on photographs, given their inputs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from leafboard.execute.task import Samples
from leafboard.featurise.inputs import featuriser
from leafboard.plan.trials import Trial
from leafboard.study import Options


@contextmanager
def with_inputs(trials: Sequence[Trial], options: Options) -> Iterator[list[Trial]]:
    """The same trials, ready to run. Those that take the same input share it."""
    made: dict[str, Samples] = {}

    def ready(trial: Trial) -> Trial:
        photos, backbone = trial.data.dataset.photos, trial.candidate.backbone
        if photos is None or backbone is None:
            return trial
        kind = trial.candidate.input
        if (name := f"{trial.samples.fingerprint} {backbone} {kind}") not in made:
            X = source.inputs(photos, backbone, kind)
            made[name] = trial.samples._replace(fingerprint=name, X=X)
        return replace(trial, samples=made[name])

    with featuriser(options) as source:
        yield [ready(trial) for trial in trials]
