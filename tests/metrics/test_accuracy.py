import math

from pytwin.metrics.accuracy import NO_WORD, WordErrors, confusions, word_errors


def test_each_kind_of_error_is_counted():
    said, heard = list("abcdefg"), list("axcefgh")
    assert word_errors(said, heard) == WordErrors(7, insertions=1, deletions=1, substitutions=1)
    assert confusions(said, heard) == [("b", "x"), ("d", NO_WORD), (NO_WORD, "h")]


def test_accuracy_pools_words_and_counts_insertions():
    total = word_errors(["a"], list("abc")) + word_errors(list("abc"), list("abc"))
    assert total.accuracy == 50
    assert word_errors(["a"], list("xyz")).accuracy == -200
    assert word_errors(["a"], []).accuracy == 0
    assert math.isnan(word_errors([], ["a"]).accuracy)
