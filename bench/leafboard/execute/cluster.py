"""Running trials on a Dask cluster: the client's side."""

import uuid
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError

from leafboard.core.errors import StudyError, describe
from leafboard.core.record import TOO_SLOW, Record
from leafboard.core.study import Options
from leafboard.core.trial import Trial
from leafboard.store.identity import environment_digest

_CONNECT_SECONDS = 10


def run_on_cluster(trials: Sequence[Trial], options: Options) -> Generator[tuple[Trial, Record]]:
    """Yield each trial with its record as it ends. Dask redoes the trials of a lost worker."""
    try:
        from distributed import Client, as_completed

        from leafboard.execute import remote
    except ModuleNotFoundError:
        raise StudyError(
            '--scheduler needs Dask: in the clone, pip install ".[cluster]".'
        ) from None
    try:
        client = Client(options.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StudyError(f"No Dask scheduler answers at {options.scheduler}: {error}") from None

    terms = remote.Terms(uuid.uuid4().hex, environment_digest(), options.timeout, options.cache)
    with client, warnings.catch_warnings():
        # As a task and not scattered, the data stays with the scheduler and outlives every worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        datasets = {
            name: client.submit(remote.hold, remote.Sealed(samples), pure=False)
            for name, samples in {t.samples.name: t.samples for t in trials}.items()
        }
        trial_of = {
            client.submit(
                remote.run,
                remote.Sealed(t.task),
                datasets[t.samples.name],
                terms,
                priority=t.cost,
                pure=False,
            ): t
            for t in trials
        }
        for future in as_completed(list(trial_of), loop=client.loop):
            if (trial := trial_of.pop(future, None)) is None:
                continue
            try:
                record = future.result()
            except CancelledError:
                raise StudyError(
                    f"Lost the scheduler at {options.scheduler}. The same command resumes the run."
                ) from None
            except Exception as error:
                record = Record("failed", [describe(error)])
            yield trial, record
            if record.status == "timeout":
                dropped = [f for f, t in trial_of.items() if t.row == trial.row and not f.done()]
                client.cancel(dropped)
                yield from ((trial_of.pop(future), TOO_SLOW) for future in dropped)
