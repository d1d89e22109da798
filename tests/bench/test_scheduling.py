import pytest

from leafboard.core.study import Study
from leafboard.execute import pool as capacity
from leafboard.execute.local import Agenda
from leafboard.plan.planning import make_plan
from simulated import table


def test_the_longest_start_first_and_a_worker_keeps_to_its_model():
    trials = make_plan(Study.of(data=[table()], models="lda,cnn3,cnn4", folds=3)).trials
    agenda = Agenda(trials)
    one, other = agenda.for_one_worker(), agenda.for_one_worker()
    taken = [next(worker) for worker in (one, other, other, other, other, one, one, one, one)]
    names = "cnn4 cnn3 cnn3 cnn3 cnn4 cnn4 lda lda lda"
    assert [trial.candidate.name for trial in taken] == names.split()
    assert set(taken) == set(trials)
    assert next(other, None) is None


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/job/step", "job/memory.max"),
        ("4:memory:/job/step", "memory/job/memory.limit_in_bytes"),
    ],
)
def test_the_default_number_of_workers_fits_the_containers_memory(
    tmp_path, monkeypatch, line, file
):
    (tmp_path / "own").write_text(f"{line}\n")
    (tmp_path / file).parent.mkdir(parents=True)
    monkeypatch.setattr(capacity, "_CGROUPS", tmp_path)
    monkeypatch.setattr(capacity, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(capacity, "cpu_count", lambda: 64)
    memory = capacity.psutil.virtual_memory()._replace(available=32 * 2**30)
    monkeypatch.setattr(capacity.psutil, "virtual_memory", lambda: memory)
    (tmp_path / file).write_text("max\n")
    assert (capacity.default_jobs(0), capacity.default_jobs(2**29)) == (32, 8)
    held = capacity.psutil.Process().memory_info().rss
    (tmp_path / file).write_text(f"{held + 7 * 2**29}\n")
    assert (capacity.default_jobs(0), capacity.default_jobs(2**40)) == (3, 1)
