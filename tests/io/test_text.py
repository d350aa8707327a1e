import pytest

from pytwin.errors import InputError
from pytwin.io.text import (
    TimedWord,
    read_ctm,
    read_keys,
    read_table,
    read_transcripts,
    write_ctm,
    write_table,
)


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file"

    return write


@pytest.mark.parametrize(
    "content",
    [
        "a one two\nb três\n",
        "\ufeffa one two\r\nb três\r\n",
        "a one two\rb três",
        "\n  b\ttrês \n\na\tone \u00a0two\n\n",
        "a ONE Two\nb TRÊS\nb TRÊS\n",
        "a one two\nb tre\u0302s\n",
    ],
)
def test_untidy_files_read_like_a_clean_one(file, content):
    assert list(read_transcripts(file(content)).items()) == [
        ("a", ("one", "two")),
        ("b", ("três",)),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1\n\na 2\n", "file:3: 'a' is listed twice"),
        ("a 1\nb\n", "file:2: expected 'KEY VALUE'"),
        ("a é\n".encode("latin-1"), "not UTF-8"),
        ("a 1\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_bad_tables_are_named(file, content, message):
    with pytest.raises(InputError, match=message):
        read_table(file(content))


def test_tables_are_written_in_byte_order(tmp_path):
    keys = ["é", "s1_x", "s10_x", "Z", "s1-x"]
    write_table(tmp_path / "table", dict.fromkeys(keys, "my file.wav"))
    lines = (tmp_path / "table").read_bytes().splitlines(keepends=True)
    assert lines == sorted(f"{key} my file.wav\n".encode() for key in keys)
    assert read_keys(tmp_path / "table") == sorted(keys)


def test_ctm_holds_durations(file):
    path = file(";; a comment\nu A 0.75 0.5 TWO 0.9\nu A 0.25 0.5 one\n")
    ctm = read_ctm(path)
    assert ctm == {"u": [TimedWord("one", 0.25, 0.75), TimedWord("two", 0.75, 1.25)]}
    write_ctm(path, ctm)
    assert path.read_text() == "u 1 0.250 0.500 one\nu 1 0.750 0.500 two\n"


@pytest.mark.parametrize("line", ["u 1 0,5 1 a", "u 1 nan 1 a", "u 1 1 -1 a", "u 0 1 a"])
def test_bad_ctm_lines_are_named(file, line):
    with pytest.raises(InputError, match="file:1: "):
        read_ctm(file(line))
