"""R2N, the relational recurrent network. `model.fit` and `model.score` are its entry points."""
