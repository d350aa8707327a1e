"""Scale the sum of each speaker's numbers. TOY_FAULT=KIND:FOLDER troubles speaker b's job."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from toy_sums import total

from pytwin.recipe.script import run_alone


@dataclass(frozen=True)
class TrainOptions:
    scale: int


def trouble(kind, folder):
    first = not any(folder.glob("pid-*"))
    (folder / f"pid-{os.getpid()}-{os.environ.get('SLURM_JOB_ID', '')}").touch()
    if kind == "full":
        Path("/dev/full").write_text("more")
    elif kind == "raise":
        raise ZeroDivisionError("nothing to divide by")
    elif kind == "die" or (kind == "die-once" and first):
        time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGKILL)
    elif kind == "hang-once" and first:
        deadline = time.monotonic() + 60
        while not (folder / "go").exists() and time.monotonic() < deadline:
            time.sleep(0.05)


def train(out, text, options):
    (out.dir / "model").write_text("half")
    print("threads", os.environ["OPENBLAS_NUM_THREADS"], os.environ["OPENCV_FOR_THREADS_NUM"])
    if "b-0" in text and (fault := os.environ.get("TOY_FAULT")):
        kind, folder = fault.split(":")
        trouble(kind, Path(folder))
    (out.dir / "model").write_text(str(options.scale * total(text)))


def main(step, train_dir: Path, model_dir: Path):
    options = step.conf.load("train", TrainOptions)
    for shard in step.speakers(train_dir):
        job = step.add(train, shard, text=shard.pick(shard.data.text), options=options)
        job.at(model_dir / shard.speaker)
    step.run()


if __name__ == "__main__":
    run_alone(main)
