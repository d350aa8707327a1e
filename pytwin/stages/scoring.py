"""Where stage 8 finds each system's output, and where it keeps the scores by sentence."""

from pathlib import Path

ENHANCE_DIR, DECODE_DIR, SCORE_DIR = Path("exp/enhance"), Path("exp/decode"), Path("exp/score")
CLEAN_SET = "test_clean"
ERRORS = "errors"


def enhanced_tables(data_dir: Path) -> dict[str, Path]:
    """The wav.scp of each enhancement system for this set, the unprocessed one included."""
    return {"noisy": data_dir / "wav.scp"} | _by_system(ENHANCE_DIR, data_dir.name, "wav.scp")


def hypothesis_tables(data_dir: Path) -> dict[str, Path]:
    """The text of each recognition system for this set."""
    return _by_system(DECODE_DIR, data_dir.name, "text")


def _by_system(folder: Path, set_name: str, name: str) -> dict[str, Path]:
    paths = {system.name: system / set_name / name for system in sorted(folder.glob("*"))}
    return {system: path for system, path in paths.items() if path.exists()}
