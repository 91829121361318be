"""The agents of 13."""
