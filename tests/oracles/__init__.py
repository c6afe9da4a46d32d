"""Plain implementations on scikit-learn: test oracles and benchmark baselines."""
