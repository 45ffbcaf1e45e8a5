"""A quick LightGBM model that measures how much signal a training set holds."""

from trainset.errors import require_extra

with require_extra("baseline"):
    from trainset.baseline.model import Model, check_save_directory, load_model
    from trainset.baseline.rebuilding import rebuild_training_set, restore_vars
    from trainset.baseline.tables import score, write_report
    from trainset.baseline.training import Report, refit, train, train_quick_model

__all__ = [
    "Model",
    "Report",
    "check_save_directory",
    "load_model",
    "rebuild_training_set",
    "refit",
    "restore_vars",
    "score",
    "train",
    "train_quick_model",
    "write_report",
]
