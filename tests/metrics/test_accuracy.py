import math
import random
import subprocess

from pytwin.io.text import write_transcripts
from pytwin.metrics.accuracy import NO_WORD, WordErrors, aligned_words, wer_summary, word_errors


def test_each_kind_of_error_is_counted():
    said, heard = list("abcdefg"), list("axcefgh")
    assert word_errors(said, heard) == WordErrors(7, insertions=1, deletions=1, substitutions=1)
    differing = [pair for pair in aligned_words(said, heard) if pair[0] != pair[1]]
    assert differing == [("b", "x"), ("d", NO_WORD), (NO_WORD, "h")]


def test_accuracy_pools_words_and_counts_insertions():
    total = word_errors(["a"], list("abc")) + word_errors(list("abc"), list("abc"))
    assert total.accuracy == 50
    assert word_errors(["a"], list("xyz")).accuracy == -200
    assert word_errors(["a"], []).accuracy == 0
    assert math.isnan(word_errors([], ["a"]).accuracy)


def test_the_summary_is_what_compute_wer_prints(kaldi, tmp_path):
    rng = random.Random(0)
    said, heard = (
        {f"u{n}": rng.choices("abc", k=rng.randrange(7)) for n in range(300)} for _ in range(2)
    )
    write_transcripts(tmp_path / "said", said)
    write_transcripts(tmp_path / "heard", heard)
    command = [kaldi / "compute-wer", "--text", "ark:said", "ark:heard"]
    expected = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert wer_summary([word_errors(said[key], heard[key]) for key in said]) == expected
