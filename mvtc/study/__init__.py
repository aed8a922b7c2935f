"""Groups, folds, nested validation, metrics and edge ranking."""
