"""Data frames of pandas, polars and Arrow, none of which is imported here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def without_index(table: Any) -> Any:
    """pandas stores its index in Arrow and Parquet as columns, which are not data."""
    if hasattr(table, "column_names"):
        listed = (table.schema.pandas_metadata or {}).get("index_columns", [])
        return table.select([i for i, name in enumerate(table.column_names) if name not in listed])
    if hasattr(table, "get_columns"):
        return table.drop([name for name in table.columns if name.startswith("__index_level_")])
    return table


def columns_of(table: Any) -> list[tuple[Any, Any]] | None:
    """Each column with its name, or None if this is no table."""
    table = without_index(table)
    if hasattr(table, "column_names"):
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(table, "get_columns"):
        return [(column.name, column) for column in table.get_columns()]
    return list(table.items()) if hasattr(table, "iloc") and table.ndim == 2 else None


def type_of(column: Any) -> str:
    return str(column.type if hasattr(column, "to_pylist") else column.dtype).lower()


def holds_categories(column: Any) -> bool:
    return type_of(column).startswith(("categor", "dictionary", "enum"))


def as_objects(column: Any) -> list[Any]:
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column.to_list())


def _as_numbers(name: Any, column: Any) -> NDArray[Any]:
    """One column, or several if each cell is a vector."""
    kind = type_of(column)
    if kind.startswith("fixed_size_list") and column.null_count == 0:
        flat = column.combine_chunks() if hasattr(column, "chunks") else column
        return np.asarray(flat.flatten()).reshape(len(column), -1)
    values = np.asarray(column)
    try:
        if values.dtype.kind in "mM" or kind.startswith(("date", "time", "duration")):
            raise TypeError("it holds dates or times")
        if values.dtype.kind not in "OSU" or len(values) == 0:
            return values
        if np.ndim(values[0]) == 1:
            return np.stack(list(values))
        return np.array([np.nan if type(x).__name__ == "NAType" else x for x in values], float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"the column {name!r} does not hold numbers ({error}); drop it, or use "
            "KMedoids(metric='gower')"
        ) from error


def numbers_of(table: Any) -> NDArray[Any] | None:
    """A table's values, or None if this is no table. A lone column may hold vectors."""
    columns = columns_of(table)
    if not columns:
        return None
    if hasattr(table, "iloc") and all(
        isinstance(t, np.dtype) and t.kind in "fiub" for t in table.dtypes
    ):
        return np.asarray(table, np.result_type(*table.dtypes))
    parts = [_as_numbers(name, column) for name, column in columns]
    if len(parts) == 1:
        return parts[0].reshape(len(parts[0]), -1) if len(parts[0]) else None
    if vectors := [name for (name, _), part in zip(columns, parts, strict=True) if part.ndim > 1]:
        raise ValueError(f"the column {vectors[0]!r} holds vectors; pass it without the others")
    return np.column_stack(parts)
