"""The work dir, as the one process that holds its lock changes it.

It knows which files the recipe wrote, and replaces or deletes no others. A job's output is a
folder that lists its files in a record; all else is "published" and listed in the state folder.
"""

import json
import os
import platform
import shutil
import uuid
from collections.abc import Callable
from contextlib import ExitStack, chdir, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout

from pytwin.errors import InputError
from pytwin.recipe.digests import MISSING, Digests, files_under, stamp_file
from pytwin.recipe.job import JOBS, RECORD, Record
from pytwin.recipe.worker import Outcome

FORMAT_VERSION = 1
STATE = Path(".pytwin")
_STAGING = JOBS / "staging"


class Published(NamedTuple):
    stage: int | None  # None if a step wrote it when run alone
    digest: str


class WorkDir(ExitStack):
    """On entry, takes the lock and makes `path` the current directory."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path.resolve()
        self.scratch = _STAGING / uuid.uuid4().hex
        self.permit = self.scratch / "permit"
        self.current: dict[Path, None] = {}  # what this run has published, in order
        self.current_outputs: set[Path] = set()  # of the jobs that this run has declared

    def __enter__(self) -> Self:
        (self.path / STATE).mkdir(parents=True, exist_ok=True)
        with ExitStack() as setup:
            setup.enter_context(chdir(self.path))
            self._lock(setup)
            if not (Path("data").exists() or Path("exp").exists()):
                for state in STATE.glob("*.json"):  # the user has cleared the work dir
                    state.unlink()
            self._published = {
                Path(name): Published(*entry) for name, entry in self.load("published").items()
            }
            self.digests = Digests({})
            with suppress(InputError):  # only a cache
                self.digests.stamps = self.load("digests")
            _clear_staging()
            setup.callback(self._leave)
            self.scratch.mkdir(parents=True)
            self.permit.touch()
            self.push(setup.pop_all())
        return self

    def load(self, name: str) -> dict[str, Any]:
        """What `save` stored under this name, or nothing."""
        path = self.path / STATE / f"{name}.json"
        if not path.exists():
            return {}
        try:
            document = json.loads(path.read_bytes())
            version, content = document["format"], dict(document["content"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged; use a new --work-dir") from None
        if version != FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {version} and this pytwin reads format "
                f"{FORMAT_VERSION}; use a new --work-dir"
            )
        return content

    def save(self, name: str, content: dict[str, Any]) -> None:
        draft = STATE / f"{name}.new"
        document = {"format": FORMAT_VERSION, "content": content}
        draft.write_text(json.dumps(document) + "\n", encoding="utf-8")
        draft.replace(STATE / f"{name}.json")

    def damage(self, output: Path, record: Record) -> str | None:
        """How a job's output differs from its record, in words."""
        for name, digest in record.files.items():
            if (found := self.digests.of_path(f"{output}/{name}")) != digest:
                return _describe_damage(output / name, found)
        return None

    def commit(self, outcome: Outcome, record: Record) -> None:
        """Put a finished job's files and record in the place of its previous output."""
        staged, output = outcome.staged, outcome.output
        record.files = {name: digest for name, (_, digest) in outcome.stamps.items()}
        record.tables = outcome.tables
        record.write(staged)
        if (output / RECORD).exists():
            self._remove_output(output, record)
        elif taken := [name for name in record.files if (output / name).exists()]:
            raise _not_ours(output / taken[0])
        # If the folder holds the user's files, ours join them. The record then comes first, to
        # claim them; it vouches for nothing until all digests match.
        for name in [RECORD, *record.files] if output.exists() else [""]:
            _move(staged / name, output / name)
        shutil.rmtree(staged.parent)
        self.digests.stamps |= {f"{output}/{n}": stamp for n, stamp in outcome.stamps.items()}

    def publish(
        self, drafts: Path, folder: Path, stage: int | None, on_damage: Callable[[str], None]
    ) -> bool:
        """Move each file of `drafts` into `folder` unless it is equal. True if any was not."""
        changed = {}
        for name in files_under(drafts):
            target, digest = folder / name, stamp_file(drafts / name)[1]
            found, known = self.digests.of_path(str(target)), self._published.get(target)
            if found != digest:
                if not known and found != MISSING:
                    raise _not_ours(target)
                if not known or known.digest != found:
                    on_damage(_describe_damage(target, found))
                changed[name] = digest
            self.current[target] = None
        for name, digest in changed.items():
            known = self._published.get(folder / name)
            owner = known.stage if known and stage is None else stage
            self._published[folder / name] = Published(owner, digest)
        if changed:
            self._save_published()
        for name in changed:
            _move(drafts / name, folder / name)
        return bool(changed)

    def withdraw_results(self, folder: Path = Path("exp"), after: int = -1) -> None:
        """Remove what the stages `after` one published in `folder`, as what it rests on changed."""
        self._withdraw(lambda path, stage: path.parent == folder and (stage or 0) > after)

    def withdraw_leftovers(self, stage: int) -> None:
        """Remove what `stage` published in earlier runs only. Data dirs out of use stay whole."""
        in_use = {path.parent for path in self.current}
        self._withdraw(
            lambda path, owner: owner == stage and (path.parts[0] == "exp" or path.parent in in_use)
        )

    def withdraw_all(self, spared: Path) -> None:
        """Remove what earlier runs wrote outside `spared`, unless this run has taken it over."""
        self._withdraw(lambda path, stage: stage is not None and not path.is_relative_to(spared))
        for output in [path.parent for top in ("data", "exp") for path in Path(top).rglob(RECORD)]:
            record = Record.read(output)
            if record and output not in self.current_outputs and not output.is_relative_to(spared):
                self._remove_output(output, record)
                if record.log:
                    _remove_file(Path(record.log))

    def _withdraw(self, chosen: Callable[[Path, int | None], bool]) -> None:
        old = [path for path in self._published if path not in self.current]
        if paths := [path for path in old if chosen(path, self._published[path].stage)]:
            for path in paths:
                _remove_file(path)
                del self._published[path]
            self._save_published()

    def _remove_output(self, output: Path, successor: Record) -> None:
        # Of a damaged record, we know only that its files were named like the new ones.
        ours = [*(Record.read(output) or successor).files, RECORD]
        if set(files_under(output)) <= set(ours) and not output.is_symlink():
            discarded = self.scratch / uuid.uuid4().hex
            shutil.move(output, discarded)
            shutil.rmtree(discarded)
            _remove_empty(output.parent)
        else:
            for name in ours:
                _remove_file(output / name)

    def _save_published(self) -> None:
        self.save("published", {str(path): entry for path, entry in self._published.items()})

    def _lock(self, stack: ExitStack) -> None:
        owner = STATE / "owner"
        try:
            stack.enter_context(FileLock(self.path / STATE / "lock", blocking=False))
        except Timeout:
            who = f" ({owner.read_text(encoding='utf-8')})" if owner.exists() else ""
            raise InputError(f"{self.path} is in use by another run{who}") from None
        owner.write_text(f"pid {os.getpid()} on {platform.node()}", encoding="utf-8")

    def _leave(self) -> None:
        _clear_staging()
        _remove_empty(JOBS)
        with suppress(OSError):  # a full disk has a message of its own by now
            self.save("digests", self.digests.stamps)


def _clear_staging() -> None:
    """Revoke every permit first: workers of a killed run then start no further job."""
    for permit in _STAGING.glob("*/permit"):
        permit.unlink()
    shutil.rmtree(_STAGING, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    """A rename, and so atomic, unless data/ and exp/ are links to different disks."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def _remove_file(path: Path) -> None:
    path.unlink(missing_ok=True)
    _remove_empty(path.parent)


def _remove_empty(folder: Path) -> None:
    with suppress(OSError):
        os.removedirs(folder)


def _describe_damage(path: Path, found: str) -> str:
    return f"{path} is missing" if found == MISSING else f"{path} was changed after it was written"


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path.absolute()} was not written by this recipe and would be replaced; "
        "move it away or use another --work-dir"
    )
