"""The data options that a work dir remembers, and the rules for changing them."""

from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

from pytwin.errors import InputError
from pytwin.io.text import read_transcripts
from pytwin.recipe.conf import Conf, flag
from pytwin.recipe.digests import MISSING, files_under, stamp_file
from pytwin.recipe.workdir import WorkDir

DEMO_CORPUS = Path("data/local/demo")
_OWN_FOLDERS = ("data/train", "data/dev", "data/test_clean", "data/lang")
_NUM_MARKS = 15
_MIN_MEDIA_BYTES = 4096  # alignments and lists are smaller, and alike in any part of a corpus


@dataclass(frozen=True)
class Experiment:
    """With neither `corpus` nor `data`, it is the demo."""

    corpus: Path | None = None
    data: Path | None = None
    lang: Path | None = None
    noise_dir: Path | None = None
    test_list: Path | None = None
    conf_dir: Path | None = None
    recipe: Path | None = None
    origin: Path | None = None  # where --data was typed
    speakers: str | None = None
    snrs: str | None = None
    # Samples of the corpus, by which it is known again at another path.
    marks: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> Literal["demo", "grid", "data"]:
        return "grid" if self.corpus else "data" if self.data else "demo"

    def options(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "marks" and value}

    def conf(self, root: Path, *more: Path) -> Conf:
        demo = root / "local/demo/conf" if self.source == "demo" else None
        shipped = [path for path in (self.recipe and self.recipe / "conf", demo) if path]
        own = [self.conf_dir] if self.conf_dir else []
        return Conf(root / "conf", *filter(Path.is_dir, shipped), *own, *more)


def recall(work: WorkDir, root: Path) -> Experiment | None:
    """The experiment that the work dir holds."""
    if not (stored := work.load("experiment")):
        return None
    for name in _path_options():
        if name in stored:
            stored[name] = ((root if name == "recipe" else work.path) / stored[name]).absolute()
    return Experiment(**stored)


def remember(experiment: Experiment, work: WorkDir, root: Path) -> None:
    """Paths inside the work dir, and the recipe inside `root`, are kept relative: both may move."""
    stored = experiment.options()
    for name in stored.keys() & _path_options():
        path, base = stored[name], root if name == "recipe" else work.path
        stored[name] = str(path.relative_to(base) if path.is_relative_to(base) else path)
    intact = experiment.marks and _find_marks(experiment, experiment.marks) == experiment.marks
    work.save("experiment", stored | {"marks": experiment.marks if intact else _mark(experiment)})


def continue_with(held: Experiment | None, typed: dict[str, Any], work: WorkDir) -> Experiment:
    """Lay the typed options over those held. A typed None clears an option."""
    if held is None or (held.source == "demo" and (typed.get("corpus") or typed.get("data"))):
        held = Experiment(recipe=held.recipe if held else None)
    experiment = replace(held, **typed)
    if held.source != "demo" and not _same_corpus(held, experiment):
        raise InputError(
            f"{work.path} holds an experiment on another corpus ({held.corpus or held.data}); "
            "use a new --work-dir"
        )
    if experiment.corpus and experiment.data:
        raise InputError("give either --corpus or --data, not both")
    if bool(experiment.data) != bool(experiment.lang):
        raise InputError("--data and --lang go together")
    for folder in _OWN_FOLDERS:
        if work.path / folder in (experiment.data, experiment.lang):
            raise InputError(f"the recipe writes {work.path / folder}; use another --work-dir")
    return experiment


def check_paths(experiment: Experiment, typed: dict[str, Any]) -> None:
    for name, path in experiment.options().items():
        if isinstance(path, Path) and name != "origin" and not path.exists():
            advice = "" if name in typed else " (remembered from an earlier run; give its new path)"
            raise InputError(f"{flag(name)} {path}: no such file or folder{advice}")


def _same_corpus(held: Experiment, experiment: Experiment) -> bool:
    """It may have gained or lost files, or had a few repaired."""
    location = experiment.corpus or experiment.data
    if not location or bool(experiment.corpus) != bool(held.corpus):
        return False
    if not held.marks or (location == (held.corpus or held.data) and not location.exists()):
        return True  # `check_paths` has the better message
    found = _find_marks(experiment, held.marks)
    agree = [found[key] == mark for key, mark in held.marks.items() if found[key] != MISSING]
    return 2 * sum(agree) > len(agree)


def _mark(experiment: Experiment) -> dict[str, str]:
    keys: list[str] = []
    if experiment.data:
        keys = list(read_transcripts(experiment.data / "text"))
    elif corpus := experiment.corpus:
        keys = [key for key in files_under(corpus) if (corpus / key).is_file()]
        keys = [key for key in keys if (corpus / key).stat().st_size > _MIN_MEDIA_BYTES] or keys
    return _find_marks(experiment, dict.fromkeys(keys[:: len(keys) // _NUM_MARKS + 1], ""))


def _find_marks(experiment: Experiment, marks: dict[str, str]) -> dict[str, str]:
    """The transcripts of these utterances, or the digests of these files."""
    if experiment.data:
        text = read_transcripts(experiment.data / "text")
        return {key: " ".join(text.get(key, [MISSING])) for key in marks}
    paths = {key: (experiment.corpus or DEMO_CORPUS) / key for key in marks}
    return {key: stamp_file(path)[1] if path.is_file() else MISSING for key, path in paths.items()}


def _path_options() -> set[str]:
    return {option.name for option in fields(Experiment) if option.type == Path | None}
