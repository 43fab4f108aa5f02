"""Scoring names and terms as the paper does, and its baselines."""
