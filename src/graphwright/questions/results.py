"""An answer that a query gave."""

from graphwright.operations.findings import Finding
from graphwright.operations.query import Rows


class Answered(Finding):
    columns: list[str]
    rows: Rows
    query: str
    is_table: bool = False  # its rows are to be shown below its statement
