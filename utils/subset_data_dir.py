#!/usr/bin/env python3
"""Copy some of a data dir's utterances to a new data dir: by default N evenly spaced ones.

Examples: utils/subset_data_dir.py --per-spk data/train 100 data/train_100
          utils/subset_data_dir.py --utt-list ids.txt data/train data/chosen
"""

import argparse
import random
from pathlib import Path

from pytwin.console import Parser, one_line_errors
from pytwin.errors import InputError
from pytwin.io.datadir import DataDir
from pytwin.io.subset import subset_data_dir
from pytwin.io.text import parse_number, read_keys, read_table

_RULES = {
    "first": "the first N",
    "last": "the last N",
    "shortest": "the N shortest, by utt2dur or feats.scp",
    "per-spk": "up to N of each speaker",
    "speakers": "whole speakers, in a seeded order, until there are N utterances or more",
}


def parse_arguments() -> argparse.Namespace:
    parser = Parser(description=__doc__)
    rules = parser.add_mutually_exclusive_group()
    for rule, meaning in _RULES.items():
        rules.add_argument(f"--{rule}", dest="rule", action="store_const", const=rule, help=meaning)
    rules.add_argument("--utt-list", type=Path, metavar="FILE", help="these utterances; no N")
    rules.add_argument("--spk-list", type=Path, metavar="FILE", help="these speakers; no N")
    parser.add_argument("source", type=Path)
    parser.add_argument("count", type=int, nargs="?", metavar="N")
    parser.add_argument("target", type=Path)
    arguments: argparse.Namespace = parser.parse_args()
    if (arguments.count is None) != bool(arguments.utt_list or arguments.spk_list):
        parser.error("give either N or a list")
    return arguments


def listed(path: Path, utterances: dict[str, list[str]]) -> list[str]:
    """The utterances of the keys in a file. As in Kaldi, the list may name others too."""
    keys = read_keys(path)
    if unknown := [key for key in keys if key not in utterances]:
        print(f"{path}: {unknown[0]!r} is not in the data dir ({len(unknown)} such)")
    return [utterance for key in keys for utterance in utterances.get(key, [])]


def evenly_spaced(utterances: list[str], count: int) -> list[str]:
    count = min(count, len(utterances))
    return [utterances[index * len(utterances) // count] for index in range(count)]


def lengths(data: DataDir) -> dict[str, float]:
    if data.has("utt2dur"):
        path = data.path / "utt2dur"
        return {key: parse_number(text, f"{path}: {key}") for key, text in read_table(path).items()}
    return {key: len(features) for key, features in data.archive("feats.scp").items()}


def by_rule(data: DataDir, rule: str | None, count: int) -> list[str]:
    utterances = data.utterances
    if count < 1 or (count > len(utterances) and rule != "per-spk"):
        raise InputError(f"{data.path}: N must be from 1 to {len(utterances)}, not {count}")
    match rule:
        case "first":
            return utterances[:count]
        case "last":
            return utterances[-count:]
        case "shortest":
            length = lengths(data)
            return sorted(filter(length.__contains__, utterances), key=length.__getitem__)[:count]
        case "per-spk":
            return [key for own in data.spk2utt.values() for key in evenly_spaced(own, count)]
        case "speakers":
            chosen: list[str] = []
            for speaker in random.Random(0).sample(data.speakers, len(data.speakers)):
                chosen += data.spk2utt[speaker] if len(chosen) < count else []
            return chosen
    return evenly_spaced(utterances, count)


def main() -> None:
    arguments = parse_arguments()
    data = DataDir(arguments.source)
    if arguments.utt_list:
        chosen = listed(arguments.utt_list, {key: [key] for key in data.utterances})
    elif arguments.spk_list:
        chosen = listed(arguments.spk_list, data.spk2utt)
    else:
        chosen = by_rule(data, arguments.rule, arguments.count)
    subset_data_dir(data, chosen, arguments.target)
    print(f"{arguments.target}: {len(chosen)} of the {len(data.utterances)} utterances")


if __name__ == "__main__":
    with one_line_errors("subset_data_dir.py"):
        main()
