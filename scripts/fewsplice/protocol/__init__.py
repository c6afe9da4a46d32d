"""How methods are tried: resampling, folds, label budgets, tuning and statistics."""
