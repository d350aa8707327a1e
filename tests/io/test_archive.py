import pickle
import subprocess
from pathlib import Path

import kaldiio
import numpy as np
import pytest

from pytwin.errors import InputError
from pytwin.io.archive import (
    ArchiveReader,
    ArchiveWriter,
    read_ark,
    read_matrix,
    read_scp,
    write_matrix,
)

MATRIX = np.random.default_rng(0).normal(size=(20, 5)).astype(np.float32)
ENTRIES = {"ali": np.array([3, 3, -1]), "matrix": MATRIX, "row": MATRIX[:1], "vector": MATRIX[0]}


def write(folder, entries):
    with ArchiveWriter(folder / "a.ark", folder / "a.scp", listed_as=Path("a.ark")) as writer:
        for key, array in entries.items():
            writer.write(key, array)


def assert_same(found, expected, tolerance=0.0):
    assert list(found) == list(expected)
    for key, array in expected.items():
        assert found[key].shape == array.shape
        assert found[key].dtype.kind == array.dtype.kind
        np.testing.assert_allclose(found[key], array, atol=tolerance)


def test_round_trip_by_scp_and_by_ark(tmp_path):
    write(tmp_path, ENTRIES)
    reader = pickle.loads(pickle.dumps(read_scp(tmp_path / "a.scp", root=tmp_path)))
    reader["matrix"][:] = 0
    assert_same(reader, ENTRIES)
    assert_same(read_ark(tmp_path / "a.ark"), ENTRIES)
    assert_same(dict(kaldiio.load_ark(str(tmp_path / "a.ark"))), ENTRIES)


def test_a_matrix_file_and_ranges_of_it(tmp_path):
    write_matrix(tmp_path / "m.mat", MATRIX)
    np.testing.assert_array_equal(read_matrix(tmp_path / "m.mat"), MATRIX)
    index = {"rows": "m.mat[2:4]", "both": "m.mat:0[2:4,0:1]", "columns": "m.mat[:,1:1]"}
    expected = {"rows": MATRIX[2:5], "both": MATRIX[2:5, :2], "columns": MATRIX[:, 1:2]}
    assert_same(ArchiveReader(index, tmp_path), expected)
    with pytest.raises(InputError, match="outside the shape"):
        ArchiveReader({"a": "m.mat[30:40]"}, tmp_path)["a"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_archives(tmp_path, newline):
    text = "a 1 2 3\nb  [ 1 2.5 ]\n\nc  [\n  1 2\n  3 4e-1 ]\nd\t[\n  1 2 ]"
    (tmp_path / "t.ark").write_text(text, newline=newline)
    expected = {"a": [1, 2, 3], "b": [1, 2.5], "c": [[1, 2], [3, 0.4]], "d": [[1.0, 2]]}
    assert_same(read_ark(tmp_path / "t.ark"), {k: np.array(v) for k, v in expected.items()}, 1e-7)


@pytest.mark.parametrize(
    "options", [{}, {"text": True}, *({"compression_method": m} for m in (2, 3, 5))]
)
def test_every_truncation_is_one_message(tmp_path, options):
    path = tmp_path / "a.ark"
    kaldiio.save_ark(str(path), {"key": MATRIX[:9, :2]}, **options)
    assert_same(read_ark(path), {"key": MATRIX[:9, :2]}, 0.05)
    content = path.read_bytes().rstrip(b"\n")
    for size in range(1, len(content)):
        path.write_bytes(content[:size])
        with pytest.raises(InputError, match=r"a\.ark"):
            read_ark(path)


def test_pickles_and_commands_are_refused(tmp_path):
    kaldiio.save_ark(str(tmp_path / "a.ark"), {"key": MATRIX}, write_function="pickle")
    with pytest.raises(InputError, match="'key' is not a Kaldi matrix"):
        read_ark(tmp_path / "a.ark")
    with pytest.raises(InputError, match="must be in a file"):
        ArchiveReader({"key": "cat a.ark |"})["key"]


def test_a_failed_writer_leaves_no_scp(tmp_path):
    with pytest.raises(AttributeError):
        write(tmp_path, {"a": MATRIX, "b": None})
    assert not (tmp_path / "a.scp").exists()


@pytest.mark.parametrize(
    ("arguments", "tolerance"),
    [
        (["scp:a.scp", "ark:b.ark"], 0),
        (["scp:a.scp", "ark,t:b.ark"], 1e-5),
        *(
            (["--compress", f"--compression-method={method}", "scp:a.scp", "ark:b.ark"], 0.05)
            for method in (2, 3, 5)
        ),
    ],
)
def test_copy_feats_reads_ours_and_we_read_its(kaldi, tmp_path, arguments, tolerance):
    entries = {"a": MATRIX, "b": MATRIX[:1]}
    write(tmp_path, entries)
    subprocess.run([kaldi / "copy-feats", *arguments], cwd=tmp_path, check=True)
    assert_same(read_ark(tmp_path / "b.ark"), entries, tolerance)


@pytest.mark.parametrize("output", ["ark:b.ark", "ark,t:b.ark"])
def test_kaldi_reads_our_alignments(kaldi, tmp_path, output):
    entries = {"a": np.arange(5), "b": np.arange(0), "c": np.array([7])}
    write(tmp_path, entries)
    subprocess.run([kaldi / "copy-int-vector", "scp:a.scp", output], cwd=tmp_path, check=True)
    assert_same(read_ark(tmp_path / "b.ark"), entries)
