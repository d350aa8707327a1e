"""A lang dir: `lexicon.txt` and one of `grammar.slots`, `grammar.loop` and `grammar.fst.txt`."""

from collections.abc import Sequence
from pathlib import Path

from pytwin.errors import InputError
from pytwin.hmm.language import SILENCE, Grammar, Language, Lexicon
from pytwin.io.fst import fst_lines, read_fst
from pytwin.io.text import fold, read_lines, write_lines

# The search keeps one copy of a word's states for each arc, and visits them all in each frame.
MAX_GRAMMAR_ARCS = 2000

SLOTS, LOOP, FST = "grammar.slots", "grammar.loop", "grammar.fst.txt"


def read_language(lang_dir: Path) -> Language:
    """Words come back in lower case, like those of transcripts."""
    lexicon = read_lexicon(lang_dir / "lexicon.txt")
    present = [lang_dir / name for name in (SLOTS, LOOP, FST) if (lang_dir / name).exists()]
    if len(present) != 1:
        raise InputError(
            f"{lang_dir}: needs exactly one of {SLOTS}, {LOOP} and {FST}, but has {len(present)}"
        )
    path = present[0]
    grammar = read_fst(path, MAX_GRAMMAR_ARCS) if path.name == FST else _read_word_lists(path)
    if len(grammar.arcs) > MAX_GRAMMAR_ARCS:
        raise InputError(f"{path}: {len(grammar.arcs)} word arcs; the limit is {MAX_GRAMMAR_ARCS}")
    for arc in grammar.arcs:
        if arc.word == SILENCE:
            raise InputError(f"{path}: leave out {SILENCE}; silence is allowed between all words")
        if arc.word not in lexicon:
            raise InputError(f"{path}: {arc.word!r} is not in lexicon.txt")
    return Language(lexicon, grammar)


def write_language(lang_dir: Path, language: Language) -> None:
    """Write the grammar in the simplest form that holds it, replacing any other."""
    entries = sorted(language.lexicon.items())
    write_lines(lang_dir / "lexicon.txt", (" ".join((word, *phones)) for word, phones in entries))
    grammar = language.grammar
    slots = [[a.word for a in grammar.arcs if a.source == n] for n in range(grammar.num_nodes - 1)]
    for name in (SLOTS, LOOP, FST):
        (lang_dir / name).unlink(missing_ok=True)
    if slots and grammar == Grammar.from_slots(slots):
        write_lines(lang_dir / SLOTS, map(" ".join, slots))
    elif slots and grammar == Grammar.word_loop(slots[0]):
        write_lines(lang_dir / LOOP, slots[0])
    else:
        write_lines(lang_dir / FST, fst_lines(grammar))


def read_lexicon(path: Path) -> Lexicon:
    """Lines of `word phone...`. Phones only size a word's model, so its first entry is used."""
    lexicon: Lexicon = {}
    spellings: dict[str, str] = {}
    for number, fields in _fields(path):
        spelling, word, phones = fields[0], fold(fields[0]), tuple(fields[1:])
        if not phones:
            raise InputError(f"{path}:{number}: expected 'WORD PHONE...' but found only {word!r}")
        if spellings.setdefault(word, spelling) != spelling and lexicon[word] != phones:
            raise InputError(
                f"{path}:{number}: {spelling!r} and {spellings[word]!r} differ only in letter "
                "case, which is ignored; rename one"
            )
        lexicon.setdefault(word, phones)
    lexicon.pop(SILENCE, None)
    return dict(sorted(lexicon.items()))


def _fields(path: Path) -> list[tuple[int, Sequence[str]]]:
    """The fields of each line that is not a comment."""
    return [(n, line.split()) for n, line in read_lines(path) if not line.startswith("#")]


def _read_word_lists(path: Path) -> Grammar:
    lines = [[fold(word) for word in fields] for _, fields in _fields(path)]
    if not lines:
        raise InputError(f"{path}: no words")
    if path.name == LOOP:
        return Grammar.word_loop(list(dict.fromkeys(word for line in lines for word in line)))
    return Grammar.from_slots([list(dict.fromkeys(line)) for line in lines])
