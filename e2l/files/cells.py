"""Cells that a format has no type for."""

from datetime import timedelta

import msgspec

from e2l.files.table import SPREADSHEET_DIGITS


def as_written_text(cell: object) -> str:
    """As a spreadsheet would show it, or as JSON where it is nested."""
    if isinstance(cell, float) and cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 10 ** (SPREADSHEET_DIGITS + 1):
        return str(int(cell))
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        hours, minutes = divmod(int(minutes), 60)
        clock = f"{hours}:{minutes:02}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return "-" * (cell < timedelta()) + clock
    if isinstance(cell, list | tuple | dict):
        return msgspec.json.encode(cell, enc_hook=str).decode()
    return cell.hex() if isinstance(cell, bytes) else str(cell)
