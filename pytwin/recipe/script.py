"""Step scripts: the signature of `main(step, ...)` is the script's command line."""

import argparse
import importlib
import inspect
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pytwin.console import Parser, one_line_errors
from pytwin.errors import InputError
from pytwin.recipe.conf import flag, parse_value
from pytwin.recipe.experiment import Experiment, recall
from pytwin.recipe.layout import shipped_recipe
from pytwin.recipe.pool import BACKENDS, Pool
from pytwin.recipe.provenance import describe_run, record_run
from pytwin.recipe.step import Run, Step
from pytwin.recipe.threads import limit_threads
from pytwin.recipe.workdir import WorkDir
from pytwin.sources import source_digests


class Script:
    """A step script, imported under its own name so that workers can import it too."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such step")
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        source_digests(path)
        module = importlib.import_module(path.stem)
        self.name = path.stem
        self.parser = Parser(prog=f"{path.parent.name}/{path.name}", description=module.__doc__)
        self._main = module.main
        self._parameters = list(inspect.signature(module.main).parameters.values())[1:]
        hints = get_type_hints(module.main)
        for parameter in self._parameters:
            _add_argument(self.parser, parameter, hints[parameter.name])

    def call(self, step: Step, arguments: argparse.Namespace) -> None:
        positionals: list[Any] = []
        keywords = {}
        for parameter in self._parameters:
            value = getattr(arguments, parameter.name)
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[parameter.name] = value
            else:
                positionals += value if parameter.kind is parameter.VAR_POSITIONAL else [value]
        self._main(step, *positionals, **keywords)


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--nj",
        type=_worker_count,
        metavar="N",
        help="number of workers (default: all cores, or --workers of conf/cluster.conf)",
    )
    parser.add_argument(
        "--backend",
        choices=BACKENDS,
        type=str.lower,
        default="local",
        help="where jobs run (default: local)",
    )


def run_alone(main: Callable[..., None], argv: Sequence[str] | None = None) -> None:
    """Run one step from the command line, with the conf of the work dir's experiment, if any."""
    path = Path(main.__code__.co_filename).resolve()
    words = list(sys.argv[1:] if argv is None else argv)
    with one_line_errors(path.name):
        limit_threads()
        script = Script(path)
        parser = script.parser
        where = "where data/ and exp/ are, and relative arguments start (default: here)"
        parser.add_argument("--work-dir", type=Path, default=Path(), metavar="DIR", help=where)
        parser.add_argument("--conf-dir", type=Path, metavar="DIR", help="conf files that win")
        add_worker_options(parser)
        arguments = parser.parse_args(words)
        root = path.parents[1] if (path.parents[1] / "conf").is_dir() else shipped_recipe()
        more_conf = [arguments.conf_dir.absolute()] if arguments.conf_dir else []
        with WorkDir(arguments.work_dir) as work:
            held = recall(work, root)
            conf = (held or Experiment(corpus=Path())).conf(root, *more_conf)
            provenance = describe_run([parser.prog, *words], held.options() if held else {}, conf)
            print(provenance["command"], flush=True)
            record_run(provenance)
            synthetic = bool(held and held.source == "demo")
            with Pool(arguments.backend, arguments.nj, conf, work.scratch) as pool:
                run = Run(work, pool, conf, provenance, synthetic, work.path)
                script.call(Step(script.name, run), arguments)


def _add_argument(parser: Parser, parameter: inspect.Parameter, kind: Any) -> None:
    if type(None) in get_args(kind) and get_origin(kind) is not tuple:
        kind = get_args(kind)[0]
    convert: Any = partial(_convert, kind)
    required = parameter.default is parameter.empty
    if parameter.kind is parameter.KEYWORD_ONLY:
        shown = None if required or parameter.default is None else "default: %(default)s"
        parser.add_argument(
            flag(parameter.name),
            type=convert,
            required=required,
            default=parameter.default,
            help=shown,
        )
    elif parameter.kind is parameter.VAR_POSITIONAL:
        parser.add_argument(parameter.name, type=convert, nargs="*", default=[])
    else:
        parser.add_argument(parameter.name, type=convert)


def _convert(kind: Any, text: str) -> Any:
    try:
        return parse_value(text, kind)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _worker_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected 1 or more, not '{text}'")
    return int(text)
