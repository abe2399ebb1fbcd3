"""Backtests, metrics and the two papers' studies."""
