"""What a column holds: gaps, ids or numbers (elective: your own graph). Every reader asks here."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from course_lib.errors import examples

NAMES_TOO = ("NA", "NaN", "nan", "None")  # among other words, these may be somebody's id
MISSING = (*NAMES_TOO, "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "\\N", "-", "?")
# Whole numbers as pandas, R and NumPy write them: 7, 7.0, 7e+05 and 7.000000000000000000e+00.
WHOLE = r"(0|-?[1-9]\d{0,17})([.,](00?|0{4,}))?|-?\d(\.\d+)?[eE]\+0\d|\d\.\d{18}e\+1[0-4]"
ROUNDED = r"\d[.,]\d{1,5}E\+[12]\d"  # a long id after a spreadsheet has saved it


class Readings:
    """Ways to read a column, of which one must fit every cell. The column may come in parts.

    Each reading converts a part, and leaves a gap where a cell does not fit it. ``cure`` says how
    to choose if two fit and disagree; without one, the earlier reading wins.
    """

    def __init__(self, readings: Iterable[Callable], what: str, cure: str = "") -> None:
        self.fitting, self.what, self.cure = list(readings), what, cure
        self.used: set[Callable] = set()
        self.doubts: dict[tuple[Callable, Callable], str] = {}

    def read(self, part: pd.Series) -> pd.Series:
        """Drop the readings that do not fit this part, and convert it with the first that is left."""
        results, misfits = {}, []
        for reading in self.fitting:
            values = reading(part)
            misfits.append(part[values.isna() & part.notna()])
            if misfits[-1].empty:
                results[reading] = values
        if not results:
            raise ValueError(
                f"{part.name!r} must hold {self.what}, all written in one way, but has "
                f"{examples(min(misfits, key=len).head(3))}."
            )
        self.fitting = list(results)
        self.used.add(self.fitting[0])
        for pair in combinations(self.fitting if self.cure else [], 2):
            if (disputed := part[(results[pair[0]] != results[pair[1]]) & part.notna()]).size:
                self.doubts[pair] = f"{disputed.iloc[0]!r} in {part.name!r}"
        return results[self.fitting[0]]

    def settle(self) -> bool:
        """Refuse if two readings are left. Otherwise, say whether all parts got the one that won."""
        for pair, cell in self.doubts.items():
            if set(pair) <= set(self.fitting):
                raise ValueError(f"{cell} can be read in two ways. {self.cure}")
        return len(self.used) < 2


def find_column(columns: Iterable[Any], name: str | int) -> Any:
    """The column called ``name`` in any letter case, or else the one at that position.

    >>> find_column(["From", "To"], "to"), find_column(["From", "To"], 0)
    ('To', 'From')
    """
    names = list(columns)
    for column in sorted(names, key=lambda column: column != name):
        if isinstance(name, str) and str(column).strip("#% ").lower() == name.strip("#% ").lower():
            return column
    if isinstance(name, int) and 0 <= name < len(names):
        return names[name]
    shown = ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    raise ValueError(f"There is no column {name!r}. Name one of these: {shown}.")


def written(column: pd.Series) -> pd.Series:
    """Each cell as text. Gaps stay gaps, which ``astype(str)`` spells out before pandas 3."""
    return column.astype(str).where(column.notna())


def is_text(column: pd.Series) -> bool:
    """Whether a column holds text and nothing else, gaps apart."""
    return pd.api.types.infer_dtype(column) == "string"


def as_text(column: pd.Series, missing: Collection[str] = ()) -> pd.Series:
    """Trimmed text, with a gap for each cell that is empty or one of ``missing``."""
    text = written(column).str.strip()
    return text.mask(text.isin(["", missing] if isinstance(missing, str) else ["", *missing]))


def as_ids(columns: Sequence[pd.Series], missing: Collection[str] | None = ()) -> list[pd.Series]:
    """The columns as integers if every id in them is a plain whole number, and otherwise as text.

    The words in ``missing`` become gaps. With ``None``, a word that could be a gap is refused.

    >>> [as_ids([pd.Series(["7", other])])[0].tolist() for other in ("8.0", "007")]
    [[7, 8], ['7', '007']]
    """
    if not missing and all(column.dtype.kind == "i" and not column.hasnans for column in columns):
        return [column.astype(np.int64) for column in columns]
    texts = [as_text(column, missing or ()) for column in columns]
    with suppress(ValueError):
        return [_integers(text) for text in texts]
    special = f"(?:{WHOLE}|{ROUNDED}|.*[^ -~].*)"
    if missing is not None and not any(
        text.str.fullmatch(special, na=False).any() for text in texts
    ):
        return texts  # plain words, which need none of what follows
    words = pd.concat([text.drop_duplicates() for text in texts]).dropna()
    unsure = words.isin(MISSING if missing is None else ())
    numbered = words[~unsure].str.fullmatch(WHOLE).all()
    if (gaps := words[unsure & (numbered | ~words.isin(NAMES_TOO))].unique()).size:
        raise ValueError(
            f"{examples(gaps)} could be an id or a missing value. Pass missing={gaps.tolist()} to "
            "leave those rows out, or missing=() to keep them."
        )
    if (rounded := words[words.str.fullmatch(ROUNDED)]).size:
        raise ValueError(
            f"A spreadsheet has rounded ids to {examples(rounded)}. Save them as text."
        )
    exact = {word: Decimal(word.replace(",", ".")) for word in words} if numbered else {}
    if numbered and not any(value % 1 for value in exact.values()):
        plain = {word: str(int(value)) for word, value in exact.items()}
        return [_integers(written(text.map(plain))) for text in texts]
    accented = words.str.contains("[^ -~]").any()
    return [text.str.normalize("NFC") for text in texts] if accented else texts


def number_readings(decimal: str | None) -> Readings:
    """1,234.5 and 1.234,5, as readings that give the digits in the form 1234.5."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    cure = "Pass decimal='.' or decimal=',' to say which mark is the decimal one."
    return Readings([partial(_digits, mark) for mark in decimal or ".,"], "numbers", cure)


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Floats, with NaN for a gap. True and false count as 1 and 0."""
    readings = number_readings(decimal)
    if column.dtype.kind in "biuf":
        return column.astype(float)
    codes, distinct = column.factorize()
    digits = readings.read(_truth_as_digits(pd.Series(distinct, name=column.name)))
    readings.settle()
    values = pa.array(digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return pd.Series(np.append(values, np.nan)[codes], column.index, name=column.name)


def not_numbers(column: pd.Series) -> pd.Series:
    """The first cell of each word that is not a gap, a number in either style, or true or false."""
    text = _truth_as_digits(column.drop_duplicates()).dropna()
    return text[_digits(".", text).isna() & _digits(",", text).isna()]


def as_values(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Text as booleans, integers or floats, if all of it is. Codes such as 007 stay text."""
    if not is_text(column) or (text := as_text(column, MISSING)).isna().all():
        return column.convert_dtypes() if column.dtype == object else column
    words = text.drop_duplicates().dropna()
    if words.str.lower().isin(["true", "false"]).all():
        return as_numbers(text).astype("boolean" if text.hasnans else bool)
    with suppress(ValueError):
        return _integers(text)
    codes = words.str.fullmatch(r"[+-]?(0\d+|\d{16,})|\+\d{7,}|\d+(\.\d+){3}").any()
    numeric = any(_digits(mark, words).notna().all() for mark in ".,")
    return as_numbers(text, decimal) if numeric and not codes else column


def _truth_as_digits(column: pd.Series) -> pd.Series:
    text = as_text(column, MISSING)
    return text.mask(text.str.lower() == "true", "1").mask(text.str.lower() == "false", "0")


def _integers(text: pd.Series) -> pd.Series:
    """Integers that print back exactly as written, or else a ValueError."""
    digits = pa.array(text, pa.large_string())
    values = digits.cast(pa.int64())
    if not pc.all(pc.equal(values.cast(digits.type), digits), min_count=0).as_py():
        raise ValueError("The numbers are not plain.")
    nullable = {pa.int64(): pd.Int64Dtype()}.get if values.null_count else None
    return values.to_pandas(types_mapper=nullable).set_axis(text.index).rename(text.name)


def _digits(mark: str, text: pd.Series) -> pd.Series:
    groups = "[" + ("," if mark == "." else ".") + " '’\u00a0\u202f]"
    whole = rf"([1-9]\d{{0,2}}({groups}\d{{3}})+|\d+)"
    text = text.str.replace("−", "-")
    text = text.where(
        text.str.fullmatch(rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?", na=False)
    )
    return text.str.replace(groups, "", regex=True).str.replace(",", ".")
