"""Checks find stray records, wrong merges and wrong splits."""
