"""Tables of numbers, categories and blanks, for Gower's distance or the user's own."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array

from nucleate._arrays import Floats
from nucleate._tables import as_objects, columns_of, holds_categories

Categories = dict[int, dict[Any, int]]
"""For each column that does not hold measurements, the code of each of its values."""


def as_cells(table: Any) -> NDArray[Any]:
    """A data frame or a list of rows, as objects unless it is all numbers."""
    if not hasattr(table, "iloc"):
        columns = [as_objects(column) for _, column in columns_of(table) or []]
        table = np.array(columns, dtype=object).T if columns else np.asarray(table, dtype=object)
    elif not all(isinstance(t, np.dtype) and t.kind in "fiu" for t in np.ravel(table.dtypes)):
        table = table.astype(object).where(table.notna(), None)
    return np.asarray(check_array(table, dtype=None, ensure_all_finite=False, input_name="X"))


def as_items(items: Any) -> NDArray[Any]:
    """Whatever a function may compare, unchanged: rows of numbers, words, series of any length."""
    if not isinstance(items, list | tuple):
        return np.asarray(items)
    objects = np.asarray(items, dtype=object)
    return np.asarray(items) if all(isinstance(x, Real) for x in objects.flat) else objects


def _is_blank(cell: Any) -> bool:
    is_pandas_blank = type(cell).__name__ in ("NAType", "NaTType")
    return cell is None or is_pandas_blank or (isinstance(cell, Real) and cell != cell)


def _holds_categories(cells: NDArray[Any], column: int) -> bool:
    if cells.dtype.kind in "US":
        raise ValueError(
            f"column {column} (counting from 0) is of a string array, where numbers become text; "
            "pass an object array or a data frame, or list the column in categorical_features"
        )
    if cells.dtype.kind != "O":
        return False
    kinds = {isinstance(cell, Real | np.bool_): cell for cell in cells if not _is_blank(cell)}
    if False in kinds and not isinstance(kinds[False], str | bytes):
        raise TypeError(
            f"column {column} (counting from 0) holds {type(kinds[False]).__name__} values; each "
            "argument must be a string or a number, unless it is in categorical_features"
        )
    if len(kinds) > 1:
        raise ValueError(
            f"column {column} (counting from 0) mixes numbers, such as {kinds[True]!r}, with other "
            f"values, such as {kinds[False]!r}; mend it, or list it in categorical_features"
        )
    return False in kinds


def find_categories(table: Any, cells: NDArray[Any], declared: list[int]) -> Categories:
    """The declared columns, those of a data frame's category type, and those that hold text."""
    typed = [i for i, (_, own) in enumerate(columns_of(table) or []) if holds_categories(own)]
    categories = {}
    for column, values in enumerate(cells.T):
        if column in declared or column in typed or _holds_categories(values, column):
            distinct = dict.fromkeys(cell for cell in values.tolist() if not _is_blank(cell))
            categories[column] = {cell: code for code, cell in enumerate(distinct)}
    return categories


def encode(cells: NDArray[Any], categories: Categories) -> Floats:
    """Blanks become NaN, and a category that was not seen before differs from all that were."""
    numbers = np.empty(cells.shape)
    for column, values in enumerate(cells.T):
        if (codes := categories.get(column)) is not None:
            values = [
                np.nan if _is_blank(cell) else codes.get(cell, -1) for cell in values.tolist()
            ]
        elif values.dtype.kind == "O":
            values = [np.nan if _is_blank(cell) else cell for cell in values]
        numbers[:, column] = values
    return numbers


def decode(numbers: Floats, categories: Categories) -> NDArray[Any]:
    cells = numbers.astype(object)
    for column, codes in categories.items():
        values = {code: value for value, code in codes.items()}
        cells[:, column] = [values.get(code) for code in numbers[:, column]]
    return cells
