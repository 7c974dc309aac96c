"""Run a table through a detector."""

from hatesieve.scanning.files import scan_file
from hatesieve.scanning.options import ScanOptions
from hatesieve.scanning.summary import Summary

__all__ = ["ScanOptions", "Summary", "scan_file"]
