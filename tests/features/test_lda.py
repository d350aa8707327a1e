import numpy as np

from pytwin.features.lda import Splicing, apply_lda, estimate_lda


def test_two_classes_give_fishers_direction_with_unit_variance_within_them():
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 2, 6000)
    features = rng.normal(size=(6000, 4)) @ rng.normal(size=(4, 4)) + 50 + classes[:, None]
    pairs = zip(np.split(features.astype(np.float32), 6), np.split(classes, 6), strict=True)
    matrix = estimate_lda(pairs, 3, 2, ridge=0)
    first, second = (features[classes == label] for label in (0, 1))
    fisher = np.linalg.solve(np.cov(first.T) + np.cov(second.T), first.mean(0) - second.mean(0))
    assert abs(np.corrcoef(matrix[0, :-1], fisher)[0, 1]) > 0.9999
    np.testing.assert_allclose(apply_lda(matrix, features).mean(0), 0, atol=1e-3)
    np.testing.assert_allclose(np.cov(apply_lda(matrix, first).T), np.eye(2), atol=0.06)


def test_splicing_repeats_the_ends_and_weights_the_mean():
    features = np.array([[0.0], [2], [4], [90]])
    spliced = Splicing(True, 1, 2).apply(features, np.array([1.0, 1, 1, 0]), step=2)
    assert spliced.tolist() == [[-2, -2, 2], [-2, 2, 88]]
