"""Gathering what a verdict rests on: the code, its change, and the runs of its checks."""
