import os

import numpy as np
import pytest

from pytwin.io.archive import ArchiveReader, ArchiveWriter
from pytwin.io.datadir import Source
from pytwin.recipe.digests import Digests


def test_a_file_counts_by_content_alone(tmp_path):
    digests, path = Digests({}), tmp_path / "a"
    path.write_text("one")
    first, times = digests.of_path(str(path)), path.stat()
    (tmp_path / "b").write_text("one")
    assert digests.of_path(str(tmp_path / "b")) == first
    while path.stat().st_ctime_ns == times.st_ctime_ns:
        path.write_text("two")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert digests.of_path(str(path)) != first


def test_archive_rows_depend_only_on_their_own_ark(tmp_path):
    def write(name, value):
        with ArchiveWriter(tmp_path / name) as writer:
            writer.write("key", np.full((2, 2), value, np.float32))
        return ArchiveReader(writer.index)

    def digest(rows):
        return Digests({}).of_arguments({"rows": rows}, {})

    rows = write("mine.ark", 1)
    before = digest(rows)
    assert digest(write("moved.ark", 1)) == before
    write("mine.ark", 2)
    assert digest(rows) != before


def test_a_pipe_depends_on_the_files_that_it_names(tmp_path):
    arguments = {"source": Source(f"flac -dc {tmp_path / 'a.flac'}")}
    (tmp_path / "a.flac").write_text("one")
    before = Digests({}).of_arguments(arguments, {})
    (tmp_path / "a.flac").write_text("two")
    assert Digests({}).of_arguments(arguments, {}) != before


def test_jobs_take_no_arrays():
    with pytest.raises(TypeError, match="ndarray"):
        Digests({}).of_arguments({"features": np.zeros(3)}, {})
