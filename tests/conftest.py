"""Fixtures that all tests share, and the switch for slow tests."""

import os
import shutil
from pathlib import Path

import pytest

from pytwin.recipe.threads import limit_threads

limit_threads()


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: pass --slow to run it"))


@pytest.fixture(scope="session")
def repo():
    """The root of the checkout."""
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def conf():
    """The shipped defaults."""
    from pytwin.recipe.conf import default_conf

    return default_conf()


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings that PYTWIN_TEST_DATA names."""
    folder = os.environ.get("PYTWIN_TEST_DATA")
    if not folder:
        pytest.skip("set PYTWIN_TEST_DATA to a folder of real recordings")
    return Path(folder).resolve(strict=True)


@pytest.fixture(scope="session")
def kaldi():
    """The folder of Kaldi's programs, found on PATH."""
    program = shutil.which("copy-feats")
    if not program:
        pytest.skip("Kaldi's programs are not on PATH")
    return Path(program).parent
