"""What a step's `main` works with: it declares jobs, and this runs those that are outdated."""

import pickle
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pytwin.errors import InputError
from pytwin.io.datadir import DataDir
from pytwin.io.text import read_lines, split_key, write_lines
from pytwin.recipe.conf import Conf
from pytwin.recipe.job import Job, Record
from pytwin.recipe.pool import Pool
from pytwin.recipe.shard import Shard, cached_table
from pytwin.recipe.workdir import WorkDir
from pytwin.recipe.worker import Task, WorkerLost
from pytwin.sources import source_digests

# Run what is outdated; run all; or run nothing, and raise Outdated if anything is.
Mode = Literal["update", "redo", "verify"]


class Outdated(Exception):
    """A step that was only to be verified has work to do. The message says why."""


@dataclass(frozen=True)
class Run:
    """What all steps of a run share."""

    work: WorkDir
    pool: Pool
    conf: Conf
    provenance: dict[str, Any]
    synthetic: bool
    origin: Path  # where relative paths in the user's own data dir start
    before_jobs: Callable[[], None] = lambda: None


class Step:
    """Paths are relative to the work dir, which is the current directory here and in jobs."""

    def __init__(self, name: str, run: Run, stage: int | None = None, mode: Mode = "update"):
        self.name = name
        self.conf, self.provenance = run.conf, run.provenance
        self.synthetic, self.origin = run.synthetic, run.origin
        self._run, self._work, self._stage, self._mode = run, run.work, stage, mode
        self._declared: list[Job] = []
        cached_table.cache_clear()

    def say(self, message: str) -> None:
        if self._mode != "verify":
            print(f"  {message}", flush=True)

    def split(
        self, speaker: str, set_name: str, utterances: Sequence[str], data: DataDir | None = None
    ) -> list[Shard]:
        """Shards of the fixed size, which never depends on the number of workers."""
        size = self._run.pool.options.shard_size
        return [
            Shard(speaker, set_name, index, tuple(utterances[start : start + size]), data)
            for index, start in enumerate(range(0, len(utterances), size), 1)
        ]

    def speakers(self, data_dir: Path) -> list[Shard]:
        """One shard for each speaker."""
        data = DataDir(data_dir)
        return [Shard(s, data_dir.name, 0, tuple(ids), data) for s, ids in data.spk2utt.items()]

    def shards(self, data_dirs: Iterable[Path]) -> list[Shard]:
        """Each speaker's utterances in each of the dirs, split."""
        return [
            shard
            for data_dir in data_dirs
            for whole in self.speakers(data_dir)
            for shard in self.split(whole.speaker, whole.set, whole.utterances, whole.data)
        ]

    def add(self, function: Callable[..., None], shard: Shard, /, **arguments: Any) -> Job:
        """Declare a job for the next `run`. It must read nothing but its arguments."""
        self._declared.append(Job(self.name, function, shard, arguments))
        return self._declared[-1]

    def run(self) -> None:
        """Bring the declared jobs up to date, and merge their tables."""
        jobs, self._declared = self._declared, []
        assert len({job.output for job in jobs}) == len(jobs), "two jobs share an output"
        started = time.monotonic()
        records: dict[Path, Record] = {}
        seen: dict[str, str] = {}
        due, any_outdated = [], False
        for job in jobs:
            records[job.output], reason = self._examine(job, seen)
            if reason and self._mode == "verify":
                raise Outdated(f"{job.subject}: {reason}")
            if reason or self._mode == "redo":
                due.append(job)
                any_outdated |= bool(reason)
        if due:
            self._run.before_jobs()
            if any_outdated:
                self._work.withdraw_results()
            self._execute(due, records)
        self._merge(jobs, records)
        cached_table.cache_clear()
        if jobs:
            self.say(
                f"{self.name}: {len(due)} job{'s' * (len(due) != 1)} run, "
                f"{len(jobs) - len(due)} up to date "
                f"({time.monotonic() - started:.1f} s)"
            )

    @contextmanager
    def writing(self, folder: Path) -> Iterator[Path]:
        """An empty folder, whose files are then published in `folder`, each atomically."""

        def on_damage(reason: str) -> None:
            if self._mode == "verify":
                raise Outdated(reason)
            if not reason.endswith("is missing"):
                self.say(f"{reason}; writing it again")

        with tempfile.TemporaryDirectory(dir=self._work.scratch) as drafts:
            yield Path(drafts)
            changed = self._work.publish(Path(drafts), folder, self._stage, on_damage)
        if changed and self._mode != "verify" and folder != Path("exp"):
            self._work.withdraw_results()
            if self._stage is not None and folder.is_relative_to("exp"):
                self._work.withdraw_results(folder, after=self._stage)  # a wer beside a new text
        cached_table.cache_clear()

    def copy(self, source: Path, target: Path) -> None:
        """Publish a copy of a file."""
        with self.writing(target.parent) as drafts:
            shutil.copyfile(source, drafts / target.name)

    def _examine(self, job: Job, seen: dict[str, str]) -> tuple[Record, str | None]:
        """The record that the job's output should have, and why it is outdated if it is."""
        options, inputs = self._work.digests.of_arguments(job.arguments, seen)
        options["the function"] = job.function.__name__
        record = Record(options, inputs, source_digests(job.script), log=str(job.log))
        self._work.current_outputs.add(job.output)
        if not (old := Record.read(job.output)):
            return record, f"{job.output} is missing"
        record.tables = old.tables
        return record, record.change_since(old) or self._work.damage(job.output, old)

    def _execute(self, jobs: list[Job], records: dict[Path, Record]) -> None:
        from tqdm import tqdm

        pending = {job.output: job for job in jobs}
        failures: list[tuple[Job, str]] = []
        with tqdm(total=len(jobs), desc=f"  {self.name}", leave=False, disable=None) as bar:
            for retries_left in reversed(range(self._run.pool.attempts)):
                tasks = [self._task(job) for job in pending.values()]
                try:
                    with closing(self._run.pool.run(tasks)) as outcomes:
                        for outcome in outcomes:
                            job = pending.pop(outcome.output)
                            if outcome.error:
                                failures.append((job, outcome.error))
                            else:
                                self._work.commit(outcome, records[job.output])
                            bar.update()
                    break
                except WorkerLost:
                    if retries_left:
                        bar.write(f"  {self.name}: a worker was lost; trying again", sys.stderr)
                        continue
                    begun = [job for job in pending.values() if job.log.exists()]
                    cause = "a worker died: it crashed, was killed or ran out of memory"
                    failures += [(job, cause) for job in begun or pending.values()]
        if failures:
            job, cause = min(failures, key=lambda failure: failure[0].output)
            raise InputError(
                f"{job.subject}: {cause} ({len(failures)} of {len(jobs)} jobs failed; "
                f"log: {job.log.absolute()})"
            )

    def _task(self, job: Job) -> Task:
        job.log.unlink(missing_ok=True)  # a worker of a killed run may still hold the old one
        header = f"# {job.subject}: {job.function.__name__} into {job.output}"
        call = pickle.dumps((job.function, job.arguments))
        work = self._work
        return Task(work.path, job.script, call, header, job.output, job.log, work.permit)

    def _merge(self, jobs: list[Job], records: dict[Path, Record]) -> None:
        parts: dict[Path, dict[str, list[Path]]] = {}
        for job in jobs:
            for folder, prefix in job.targets:
                for table in records[job.output].tables:
                    table_prefix, _, name = table.rpartition("/")
                    if table_prefix == prefix:
                        parts.setdefault(folder, {}).setdefault(name, []).append(job.output / table)
        for folder, tables in parts.items():
            with self.writing(folder) as drafts:
                for name, paths in tables.items():
                    lines = (line for path in paths for _, line in read_lines(path))
                    write_lines(drafts / name, sorted(lines, key=lambda line: split_key(line)[0]))
