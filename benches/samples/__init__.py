"""Generates logs to measure on. The same seed gives the same bytes."""
