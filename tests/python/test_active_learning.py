import numpy as np
import pytest
from harness import expect_error
from scipy.stats import entropy

SCORES = {
    "least_confidence": lambda p: 1 - max(p),
    "margin": lambda p: 1 - (sorted(p)[-1] - sorted(p)[-2]),
    "entropy": entropy,
}


@pytest.mark.parametrize("strategy", SCORES)
@pytest.mark.parametrize("classes", [2, 4])
def test_the_least_certain_unlabelled_rows_are_picked(db, strategy, classes):
    chances = [
        *np.random.default_rng(0).dirichlet([1] * classes, 60),
        np.eye(classes)[0],
        np.full(classes, 1 / classes),
    ]
    rows = [
        {"id": i, "y": 1 if i % 7 == 0 else None, "split": "test" if i % 9 == 0 else "train"}
        | {f"p{c}": float(p[c]) if i != 5 else None for c in range(classes)}
        for i, p in enumerate(chances)
    ]
    db.load("rows", rows)
    result = db.query(
        "{{ trainset.uncertain_rows(ref('rows'), 'id', names, count=10, strategy=strategy, label='y') }}",
        names="p1" if classes == 2 else ["p0", "p1", "p2", "p3"],
        strategy=strategy,
    )
    scores = {i: SCORES[strategy](p) for i, p in enumerate(chances) if i % 7 and i % 9 and i != 5}
    expected = {i: scores[i] for i in sorted(scores, key=scores.get)[-10:]}
    assert {row["id"]: row["uncertainty"] for row in result} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("no", "yes", "probabilities"), [(0, 1, "p"), (False, True, "p"), ("it's", "b", {"it's": "1 - p", "b": "p"})]
)
def test_only_confident_unlabelled_training_rows_get_a_pseudo_label(db, no, yes, probabilities):
    cases = [
        ("train", None, 0.93, yes, True),
        ("train", None, 0.07, no, True),
        ("train", None, 0.9, None, False),
        ("train", None, None, None, False),
        ("train", no, 1.0, no, False),
        ("validation", None, 1.0, None, False),
        (None, None, 1.0, None, False),
    ]
    db.load("rows", [{"id": i, "split": split, "y": y, "p": p} for i, (split, y, p, _, _) in enumerate(cases)])
    result = db.query("{{ trainset.pseudo_labels(ref('rows'), 'y', given, 0.93) }} order by id", given=probabilities)
    assert [(row["y"], row["is_pseudo_label"]) for row in result] == [case[3:] for case in cases]


@pytest.mark.parametrize("probabilities", ["score", ["p", "p"], "nan"])
def test_scores_that_are_not_probabilities_are_rejected(db, probabilities):
    db.load("rows", [{"id": 1, "p": 0.2, "score": 1.5, "nan": float("nan")}])
    with expect_error("probabilities from 0 to 1"):
        db.query("{{ trainset.uncertain_rows(ref('rows'), 'id', given) }}", given=probabilities)


@pytest.mark.parametrize(
    ("classes", "probabilities"),
    [((1, 2), "p"), ((-1, 1), "p"), ((1, 2), ["1 - p", "p"]), ((1, 2), {0: "1 - p", 1: "p"})],
)
def test_pseudo_labels_rejects_classes_that_the_probabilities_do_not_name(db, classes, probabilities):
    cases = [(classes[0], 0.5), (classes[1], 0.5), (None, 0.01), (None, 0.99)]
    db.load("rows", [{"id": i, "split": "train", "y": y, "p": p} for i, (y, p) in enumerate(cases)])
    template = "{{ trainset.pseudo_labels(ref('rows'), 'y', probabilities) }} order by id"
    with expect_error("'y' has the class", "probabilities as a dict"):
        db.query(template, probabilities=probabilities)
    result = db.query(template, probabilities=dict(zip(classes, ["1 - p", "p"], strict=True)))
    assert [row["y"] for row in result] == [*classes, *classes]


def test_uncertain_rows_accepts_a_split_column_that_is_not_text(db):
    db.load("scored", [{"id": 1, "split": 0, "p": 0.9}, {"id": 2, "split": 1, "p": 0.5}])
    assert [row["id"] for row in db.query("{{ trainset.uncertain_rows(ref('scored'), 'id', 'p', count=1) }}")] == [2]
