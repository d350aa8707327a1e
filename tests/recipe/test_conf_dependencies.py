"""Changing one conf file redoes exactly the stages that depend on it."""

import pytest

# File: a new setting, and the stages redone for the default system and for the paper's.
# Stages after the first are redone only if what they read has changed, so the setting has to be
# one that shows. A new conf file needs a row here.
CHANGES = {
    "audio_lda": ("--ridge=0.5", "345678", "345678"),
    "bootstrap": ("--states-per-phone=2", "345678", "345678"),
    "cluster": ("--workers=3", "", ""),
    "demo": ("--words-per-slot=3", "012345678", "012345678"),
    "download": ("--attempts=9", "", ""),
    "framing": ("--frame-shift-ms=5", "2345678", "2345678"),
    "fusion": ("--posterior-scale=0.1", "45678", ""),
    "gaussians": ("--gaussians=1", "45678", ""),
    "imcra": ("--noise-smoothing=0.5", "68", "45678"),
    "import": ("--gain-db=-15", "012345678", "012345678"),
    "jobs": ("--retries=7", "", ""),
    "lip_network": ("--width=16", "45678", ""),
    "lips": ("--mouth-width=0.45", "2345678", "2345678"),
    "listener": ("--width=32", "45678", ""),
    "logmmse": ("--floor-db=-10", "68", "68"),
    "mixing": ("--seed=2", "125678", "125678"),
    "paper_decoding": ("--candidate-weights=0.35", "", "45678"),
    "paper_training": ("--audio-gaussians=1", "", "45678"),
    "rec": ("--delta-window=1", "2345678", "2345678"),
    "recordings": ("--overlap-seconds=1", "", ""),
    "refiner": ("--width=8", "45678", ""),
    "rehearsal": ("--lowest-snr=3", "45678", ""),
    "report": ("--confidence=0.8", "8", "8"),
    "separation": ("--spectra-per-state=2", "45678", ""),
    "sets": ("--test-share=0.2", "12345678", "12345678"),
    "system": (None, "45678", "45678"),
    "video_lda": ("--ridge=0.5", "345678", "345678"),
    "wiener": ("--floor-db=-30", "", "45678"),
}


def test_every_conf_file_has_a_row(repo):
    assert CHANGES.keys() == {path.stem for path in repo.glob("conf/*.conf")}


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("system", ["adaptive", "paper"])
def test_a_change_redoes_its_stages(request, new_recipe, tiny_conf, system, name):
    finished = request.getfixturevalue("demo" if system == "adaptive" else "paper_demo")
    setting, *stages = CHANGES[name]
    other = "paper" if system == "adaptive" else "adaptive"
    conf = tiny_conf(**{name: setting or f"--system={other}"})
    expected = stages[system == "paper"]
    recipe = new_recipe(copy_of=finished)
    if expected and expected[0] != "8":
        message = recipe.refuse("--conf-dir", conf, "--stage", "8")
        assert f"Rerun with --stage {expected[0]}" in message
    recipe.run("--conf-dir", conf)
    assert recipe.stages_redone() == expected
