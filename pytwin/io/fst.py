"""Grammars in OpenFst's text format: `SOURCE TARGET WORD [WORD] [COST]` and `FINAL [COST]`.

Costs are negative natural logarithms, and the first line's state is the start.
"""

import math
from collections import defaultdict, deque
from pathlib import Path

from pytwin.errors import InputError
from pytwin.hmm.language import Arc, Grammar
from pytwin.io.text import fold, parse_number, read_lines

# Kaldi's G.fst marks back-off arcs with #0.
_EPSILONS = {"<eps>", "<epsilon>", "#0"}
# Room for the epsilon arcs and final states of a grammar that is within the limit.
_LINES_PER_ARC = 3

# By source state: target, word (None for epsilon) and cost.
_Arcs = dict[int, list[tuple[int, str | None, float]]]


def read_fst(path: Path, max_arcs: int) -> Grammar:
    """The acceptor without epsilons and without the states that no sentence passes through."""
    lines = [(n, line) for n, line in read_lines(path) if not line.startswith("#")]
    if not lines:
        raise InputError(f"{path}: no arcs")
    too_large = InputError(f"{path}: the limit is {max_arcs} word arcs once epsilons are removed")
    if len(lines) > _LINES_PER_ARC * max_arcs:
        raise too_large
    arcs, final_costs = _parse(path, lines)
    useful = _states_that_can_end(arcs, final_costs)
    states = [int(lines[0][1].split()[0])]
    nodes = {states[0]: 0}
    costs: dict[tuple[int, int, str], float] = {}
    finals = []
    for node, state in enumerate(states):  # grows as new states are reached
        closure = _epsilon_closure(state, arcs, path)
        endings = [cost + final_costs[s] for s, cost in closure.items() if s in final_costs]
        if endings:
            finals.append((node, 0.0 - min(endings)))
        for via, cost_so_far in closure.items():
            for target, word, cost in arcs[via]:
                if word is None or target not in useful:
                    continue
                if target not in nodes:
                    nodes[target] = len(states)
                    states.append(target)
                key = (node, nodes[target], word)
                costs[key] = min(costs.get(key, math.inf), cost_so_far + cost)
        if len(costs) > max_arcs:
            raise too_large
    if not costs:
        raise InputError(f"{path}: no words lead from the first state to a final one")
    return Grammar(tuple(Arc(*key, 0.0 - cost) for key, cost in costs.items()), tuple(finals))


def fst_lines(grammar: Grammar) -> list[str]:
    arcs = sorted(grammar.arcs, key=lambda arc: arc.source)
    return [f"{a.source} {a.target} {a.word} {a.word} {0.0 - a.log_prob!r}" for a in arcs] + [
        f"{node} {0.0 - log_prob!r}" for node, log_prob in grammar.finals
    ]


def _parse(path: Path, lines: list[tuple[int, str]]) -> tuple[_Arcs, dict[int, float]]:
    arcs: _Arcs = defaultdict(list)
    final_costs = {}
    for number, line in lines:
        where, fields = f"{path}:{number}", fold(line).split()
        is_arc = len(fields) > 2
        states, rest = fields[: 1 + is_arc], fields[1 + 2 * is_arc :]
        if is_arc and rest:
            # fstprint repeats the label unless it is told that it prints an acceptor.
            repeats = rest[0] == fields[2] or {rest[0], fields[2]} <= _EPSILONS
            rest = rest[repeats:]
        if len(rest) > 1 or not all(state.isdecimal() for state in states):
            raise InputError(
                f"{where}: expected an acceptor's 'SOURCE TARGET WORD [COST]' or 'FINAL [COST]'"
            )
        if rest == ["infinity"]:
            continue
        cost = parse_number(rest[0], where) if rest else 0.0
        if is_arc:
            word = None if fields[2] in _EPSILONS else fields[2]
            arcs[int(states[0])].append((int(states[1]), word, cost))
        else:
            final_costs[int(states[0])] = cost
    return arcs, final_costs


def _states_that_can_end(arcs: _Arcs, final_costs: dict[int, float]) -> set[int]:
    sources = defaultdict(set)
    for source, leaving in arcs.items():
        for target, _, _ in leaving:
            sources[target].add(source)
    found, pending = set(final_costs), list(final_costs)
    while pending:
        new = sources[pending.pop()] - found
        found |= new
        pending += new
    return found


def _epsilon_closure(state: int, arcs: _Arcs, path: Path) -> dict[int, float]:
    """The least cost of reaching each state by epsilon arcs alone (Bellman-Ford)."""
    costs = {state: 0.0}
    pending = deque([(state, 0)])
    while pending:
        source, steps = pending.popleft()
        if steps > len(costs):
            raise InputError(f"{path}: a cycle of epsilon arcs has a negative cost")
        for target, word, cost in arcs[source]:
            if word is None and costs[source] + cost < costs.get(target, math.inf):
                costs[target] = costs[source] + cost
                pending.append((target, steps + 1))
    return costs
