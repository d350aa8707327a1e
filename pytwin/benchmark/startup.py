"""What a new process pays before the work that the cases time."""

import os
import subprocess
import sys
import tempfile

from pytwin.benchmark.material import Material
from pytwin.benchmark.timing import cpu_seconds


def startup_seconds(material: Material) -> dict[str, float]:
    """CPU time of whole `pytwin` commands, the first of them with no compiled kernel at hand."""
    experiment = material.default
    sentence = experiment.sentences(experiment.noisy)[0]
    enhance = ["enhance", "--model", experiment.model_dir, sentence.video, "--audio", sentence.wav]
    with tempfile.TemporaryDirectory(dir=material.scratch) as folder:

        def run(*arguments: object) -> float:
            command = [sys.executable, "-m", "pytwin", *map(str, arguments)]
            environment = os.environ | {"NUMBA_CACHE_DIR": folder}
            return cpu_seconds(
                lambda: subprocess.run(command, env=environment, check=True, capture_output=True)
            )

        first, later = (run(*enhance, "-o", f"{folder}/{name}.wav") for name in ("first", "later"))
        return {
            "pytwin --help": run("--help"),
            "pytwin enhance, one sentence": later,
            "compiling its kernels, once": first - later,
        }
