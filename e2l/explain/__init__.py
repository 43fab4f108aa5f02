"""The paper's method: train a classifier on the clusters, and explain it."""
