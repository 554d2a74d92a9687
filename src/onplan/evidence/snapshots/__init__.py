"""States of the code, kept so that any two can be compared and any one rebuilt. The repository is only read."""

from onplan.evidence.snapshots.files import is_code, listed_files, unkept
from onplan.evidence.snapshots.listings import NotKeptError
from onplan.evidence.snapshots.names import is_by_product
from onplan.evidence.snapshots.snapshots import Snapshot, Snapshots

__all__ = ["NotKeptError", "Snapshot", "Snapshots", "is_by_product", "is_code", "listed_files", "unkept"]
