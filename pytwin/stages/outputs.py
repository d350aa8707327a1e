"""What stages 3 to 7 write, in the same form for either system."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pytwin.dsp.stft import Framing
from pytwin.hmm.language import SILENCE, WordSpan
from pytwin.hmm.topology import Topology
from pytwin.io.model import save
from pytwin.io.text import TimedWord, ctm_lines, write_lines, write_table
from pytwin.recipe.conf import Conf
from pytwin.recipe.output import Output

# What a recording goes through before a model sees it.
_FRONT_END_CONF = ("framing", "import", "lips")


def front_end_conf(conf: Conf) -> dict[str, str]:
    """The contents of the conf files that must travel with a model, by name."""
    return {name: conf.text(name) for name in _FRONT_END_CONF}


def write_model(folder: Path, model: object, topology: Topology, conf: Mapping[str, str]) -> None:
    """Store a model with the names of its states and with `front_end_conf`."""
    save(model, folder)
    states = enumerate(topology.state_names())
    write_lines(folder / "states.txt", (f"{name} {state}" for state, name in states))
    for name, text in conf.items():
        write_lines(folder / "conf" / f"{name}.conf", text.splitlines())


def write_likelihoods(folder: Path, passes: Mapping[str, Iterable[float]]) -> None:
    """Beside a model, each HMM set's log-likelihood per frame in every training pass."""
    rows = {name: " ".join(f"{value:.4f}" for value in values) for name, values in passes.items()}
    write_table(folder / "likelihoods.txt", rows)


def write_words(
    out: Output, system: str, utterance: str, spans: Iterable[WordSpan], framing: Framing
) -> None:
    """Add a hypothesis to the tables SYSTEM/text and SYSTEM/ctm. Pauses are left out."""
    words = [
        TimedWord(span.word, framing.onset(span.start), framing.onset(span.end))
        for span in spans
        if span.word != SILENCE
    ]
    out.row(f"{system}/text", utterance, " ".join(word.word for word in words))
    out.lines(f"{system}/ctm", ctm_lines(utterance, words))
