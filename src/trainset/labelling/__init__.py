"""Active learning: chooses the rows to label next, writes them to a label file, and measures each round."""

from trainset.errors import require_extra

with require_extra("baseline"):
    from trainset.labelling.learning_curve import compute_learning_curve
    from trainset.labelling.request import Request, request_labels

__all__ = ["Request", "compute_learning_curve", "request_labels"]
