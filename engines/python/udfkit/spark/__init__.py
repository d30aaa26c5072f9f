"""Runs a session's functions on Spark 4.1. Executors need this package, and nothing else."""

from udfkit.spark._driver import Functions

__all__ = ["Functions"]
