"""Logistic and Poisson fits, as sequences of least-squares problems."""
