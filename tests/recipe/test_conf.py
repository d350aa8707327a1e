from dataclasses import dataclass
from typing import Literal

import pytest

from pytwin.errors import InputError
from pytwin.recipe.conf import Conf


@dataclass(frozen=True)
class Options:
    num_bands: int
    floor: float
    tidy: bool
    kind: Literal["mfcc", "etsi"]
    snrs: tuple[float, ...]


DEFAULTS = "--num-bands=23\n--floor=-1.5 # dB\n--tidy=true\n--kind=mfcc\n--snrs=5 0\n"


def load(tmp_path, *layers, name="rec.conf"):
    folders = [tmp_path / str(index) for index in range(len(layers) + 1)]
    for folder, text in zip(folders, [DEFAULTS, *layers], strict=True):
        folder.mkdir()
        (folder / (name if text is not DEFAULTS else "rec.conf")).write_bytes(text.encode())
    return Conf(*folders).load("rec", Options)


def test_later_folders_win_option_by_option(tmp_path):
    options = load(tmp_path, "--num-bands=1\n--kind=etsi", "--num-bands=2\n--snrs=")
    assert options == Options(2, -1.5, True, "etsi", ())


def test_untidy_files_read_like_tidy_ones(tmp_path):
    untidy = '\ufeff--NUM_BANDS = 7\t\r\n\r\n\t--Tidy=FALSE\r\n--kind=Etsi#!\r\n--snrs="-5, 2.5"'
    assert load(tmp_path, untidy, name="Rec.CONF") == Options(7, -1.5, False, "etsi", (-5, 2.5))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--num-band=2", r"rec.conf:2: unknown option --num-band \(did you mean --num-bands"),
        ("--num-bands=2.5", "rec.conf:2: --num-bands: expected a whole number"),
        ("--floor=nan", "expected a number"),
        ("--tidy=yes", "expected true or false"),
        ("--kind=plp", "expected mfcc or etsi"),
        ("--num-bands 2", "expected --name=value"),
        ("--floor=1\n--floor=2", "rec.conf:3: --floor is set twice"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, f"# comment\n{line}")


def test_a_misspelt_file_is_not_ignored(tmp_path):
    with pytest.raises(InputError, match="did you mean rec"):
        load(tmp_path, "--floor=1", name="recc.conf")
