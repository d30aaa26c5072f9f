"""Runs udfkit plugins on Arrow data: pyarrow, Polars, pandas, and whatever else speaks Arrow."""

from udfkit._catalog import Host, Session
from udfkit._functions import Aggregate, Scalar, Table
from udfkit._native import HIVE_PLUGIN, Error

__all__ = ["HIVE_PLUGIN", "Aggregate", "Error", "Host", "Scalar", "Session", "Table"]
