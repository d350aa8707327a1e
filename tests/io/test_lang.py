import math
import random

import pytest

from pytwin.errors import InputError
from pytwin.hmm.language import Arc, Grammar, Language
from pytwin.io.lang import MAX_GRAMMAR_ARCS, read_language, write_language

LEXICON = {"a": ("ey",), "b": ("b", "iy"), "c": ("s", "iy")}


@pytest.fixture
def read(tmp_path):
    def read(name, grammar, lexicon="a ey\nb b iy\nc s iy\n"):
        (tmp_path / "lexicon.txt").write_text(lexicon)
        (tmp_path / name).write_text(grammar)
        return read_language(tmp_path)

    return read


@pytest.mark.parametrize(
    ("grammar", "name"),
    [
        (Grammar.from_slots([["b", "a"], ["c"]]), "grammar.slots"),
        (Grammar.word_loop(["a", "c"]), "grammar.loop"),
        (Grammar((Arc(0, 1, "a", -0.3), Arc(1, 0, "b")), ((1, -0.1),)), "grammar.fst.txt"),
    ],
)
def test_round_trip_in_the_simplest_form(tmp_path, grammar, name):
    (tmp_path / "grammar.loop").write_text("b\n")
    write_language(tmp_path, Language(LEXICON, grammar))
    assert (tmp_path / name).exists()
    assert read_language(tmp_path) == Language(LEXICON, grammar)


def test_case_comments_and_repeats_change_nothing(read):
    lexicon = "<SIL> sil\nA ey\nA ah\n# letters\nB\tb iy\nC s  iy\n"
    language = read("grammar.slots", "# first\nA b a\n\n\tC\n", lexicon)
    assert language == Language(LEXICON, Grammar.from_slots([["a", "b"], ["c"]]))


def sentences(arcs, finals, start, max_words=3):
    """The least cost of each short sentence, by relaxing (state, words) until nothing changes."""
    costs, changed = {(start, ()): 0.0}, True
    while changed:
        changed = False
        for (state, words), cost in list(costs.items()):
            for source, target, word, weight in arcs:
                key = target, words if word == "<eps>" else (*words, word)
                fits = source == state and len(key[1]) <= max_words
                if fits and cost + weight < costs.get(key, math.inf):
                    costs[key], changed = cost + weight, True
    found = {}
    for (state, words), cost in costs.items():
        if state in finals:
            found[words] = min(found.get(words, math.inf), cost + finals[state])
    return found


@pytest.mark.parametrize("seed", range(20))
def test_removing_epsilons_keeps_every_sentence_and_its_cost(read, seed):
    rng = random.Random(seed)
    labels = ["a", "b", "c", "<eps>", "<eps>"]
    arcs = [(3, 1, "a", 2.0)] + [
        (rng.randrange(5), rng.randrange(5), rng.choice(labels), rng.random()) for _ in range(9)
    ]
    finals = {1: 0.5, rng.randrange(5): 0.0}
    lines = [f"{s}\t{t}\t{f'{word} ' * (1 + seed % 2)}{cost}" for s, t, word, cost in arcs]
    lines += [f"{state} {cost or ''}" for state, cost in finals.items()]
    grammar = read("grammar.fst.txt", "\n".join(lines)).grammar
    ours = [(arc.source, arc.target, arc.word, -arc.log_prob) for arc in grammar.arcs]
    endings = {node: -log_prob for node, log_prob in grammar.finals}
    assert sentences(ours, endings, 0) == pytest.approx(sentences(arcs, finals, 3))


@pytest.mark.parametrize(
    ("name", "grammar", "message"),
    [
        ("grammar.slots", "a d\n", "'d' is not in lexicon.txt"),
        ("grammar.slots", "a b\n" * MAX_GRAMMAR_ARCS, "the limit is"),
        ("grammar.loop", "\n", "no words"),
        ("grammar.txt", "a\n", "exactly one of"),
        ("grammar.fst.txt", "0 1 a\n", "no words lead"),
        ("grammar.fst.txt", "0 1 a b 0.5\n1\n", "txt:1: expected an acceptor"),
        ("grammar.fst.txt", "0 1 a 0,5\n1\n", "txt:1: expected a number"),
        ("grammar.fst.txt", "0 0 <eps> -1\n0 1 a\n1\n", "negative cost"),
        (
            "grammar.fst.txt",
            "".join(f"{n} {n + 1} a\n{n} {n + 1} <eps>\n" for n in range(99)) + "99",
            "the limit is",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_bad_grammars_are_named(read, name, grammar, message):
    with pytest.raises(InputError, match=message):
        read(name, grammar)


def test_words_that_differ_only_in_case_are_refused(read):
    with pytest.raises(InputError, match="letter case"):
        read("grammar.loop", "us\n", "us ah s\nUS y uw eh s\n")
