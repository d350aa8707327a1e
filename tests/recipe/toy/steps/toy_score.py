"""Give each utterance its speaker's model as a score."""

from pathlib import Path


def score(out, keys, model):
    for key in keys:
        out.row("scores", key, (model / "model").read_text())


def main(step, data_dir: Path, model_dir: Path):
    for shard in step.shards([data_dir]):
        job = step.add(score, shard, keys=shard.utterances, model=model_dir / shard.speaker)
        job.into(Path("exp/score"))
    step.run()
    step.copy(Path("exp/score/scores"), Path("exp/results.tsv"))
