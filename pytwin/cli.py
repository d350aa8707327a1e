"""Twin-HMM audio-visual speech enhancement and recognition."""

from collections.abc import Sequence

from pytwin.commands import enhance, init, inspect, recognize
from pytwin.console import Parser, one_line_errors

_COMMANDS = {"enhance": enhance, "recognize": recognize, "inspect": inspect, "init": init}


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser(prog="pytwin", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        text = module.__doc__ or ""
        module.add_arguments(commands.add_parser(name, help=text.split("\n")[0], description=text))
    arguments = parser.parse_args(argv)
    with one_line_errors(f"pytwin {arguments.command}"):
        _COMMANDS[arguments.command].run(arguments)
