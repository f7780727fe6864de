"""Sum up a table of payments by pair of wallets, however long the table is (lesson 08).

The table is read in parts, by the same rules as any other. The checked parts go to the temporary
folder, and DuckDB adds them up.
"""

import glob
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from course_lib.errors import examples, require_at_least
from course_lib.files.cells import MISSING, Readings, as_ids, as_text, find_column, number_readings
from course_lib.files.layout import Options
from course_lib.files.opening import existing, naming_the_file
from course_lib.files.tables import table_parts
from course_lib.files.times import period, read_times, time_readings, within

MAX_PAIRS = 10_000_000  # 0.8 GB as a DataFrame
ALL_SATOSHI = 21_000_000 * 10**8
DECIMAL_PLACES = {"btc": 8, "satoshi": 0}
PLAIN_PARQUET = {"compression": None, "use_dictionary": False, "write_statistics": False}
USUAL_NAMES = {
    "sender": r"(sender|source|src|from|payer)[ _]?(id|address|wallet)?",
    "receiver": r"(receiver|recipient|target|dst|destination|to|payee)[ _]?(id|address|wallet)?",
    "amount": r"(?=.)(amount|value)?[ _(]*(in )?((?P<btc>btc)|(?P<satoshi>sat(oshi)?s?))?\)?",
    "time": r"(block[ _])?(time|timestamp|date|datetime)",
}
# Whole numbers add up to the same in any order, and floats do not. So the variance comes from exact
# sums, taken about the whole part of the mean.
SUMMARY = """
    SELECT source, target, n AS count, total::BIGINT AS total, total / n AS mean, min, max,
        sqrt((squares - (total // n) * (total + total % n) - (total % n) * (total % n) / n) / n) AS std,
        first, last
    FROM (
        SELECT source, target, count(*) AS n, sum(satoshi) AS total, min(satoshi) AS min,
            max(satoshi) AS max, sum(satoshi::HUGEINT * satoshi) AS squares,
            min(time) AS first, max(time) AS last
        FROM kept GROUP BY source, target
    )
"""


def read_transfers(
    table: pd.DataFrame | str | Path | Iterable[str | Path],
    *,
    start: Any = None,
    end: Any = None,
    top: int | None = None,
    both_ends: bool = False,
    exclude: Iterable[int | str] = (),
    sender: str | int | None = None,
    receiver: str | int | None = None,
    amount: str | int | None = None,
    time: str | int | None = None,
    unit: str | None = None,
    missing: Collection[str] | None = None,
    header: bool | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool = False,
    memory: str = "1.5GB",
) -> pd.DataFrame:
    """One row for each ``source`` that paid a ``target``, sorted by the two ids (lesson 08).

    Transfers from a wallet to itself are left out. Amounts are never rounded: a float means the
    digits that it prints as, and part of a satoshi is an error.

    Parameters
    ----------
    table : pandas.DataFrame, str, pathlib.Path or list of paths
        One row a transfer. Text and Parquet may be larger than memory.
    start : str or datetime, optional
        The first time to keep, spelt in any way that a column of times may be. UTC unless it names
        a zone.
    end : str or datetime, optional
        The first time to leave out.
    top : int, optional
        Keep the transfers that touch one of this many wallets: those that received most in the
        transfers that are left, the smaller id first in a tie.
    both_ends : bool
        With ``top``, keep only the transfers between two of those wallets.
    exclude : list of int or str
        Wallets whose transfers are left out.
    sender : str or int, optional
        The payers' column, by name or position, unless it has ORBITAAL's or another usual name.
    receiver : str or int, optional
        The payees' column, likewise.
    amount : str or int, optional
        The amounts' column, likewise.
    time : str or int, optional
        The times' column, likewise.
    unit : {"BTC", "satoshi"}, optional
        Needed unless the amounts' heading says which.
    missing : list of str, optional
        Leave out the rows in which a wallet is empty or one of these words. ``()`` makes every word
        an id.
    header : bool, optional
        Whether the first row names the columns. Needed only if the file leaves that in doubt.
    sep : str, optional
        The character between cells, if the file leaves that in doubt.
    sheet : str or int, optional
        The sheet to read, if a workbook has several.
    decimal : {".", ","}, optional
        The decimal mark, if numbers such as ``1,234`` leave it in doubt.
    dayfirst : bool, optional
        Whether ``01/02/2024`` is in February, if the table leaves that in doubt.
    yearfirst : bool
        Read ``24-01-31`` as a day in 2024.
    memory : str
        DuckDB's allowance. The rest goes to the system's temporary folder (``TMPDIR``). The result
        comes on top of that, and more than ten million pairs are refused.

    Returns
    -------
    pandas.DataFrame
        ``source`` and ``target``; the ``count`` of transfers; their ``total``, ``mean``, ``min``,
        ``max`` and ``std`` in satoshi (``std`` divides by the count); and the ``first`` and
        ``last`` time, in UTC.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"from": "al", "to": "bo", "BTC": [0.1, 0.2], "date": "2010-05-22"})
    >>> cl.read_transfers(rows).iloc[:, :5]
      source target  count     total        mean
    0     al     bo      2  30000000  15000000.0
    """
    if top is not None or both_ends:
        require_at_least(1, top=top)
    if unit is not None and str(unit).lower() not in DECIMAL_PLACES:
        raise ValueError(f"unit must be 'BTC' or 'satoshi', not {unit!r}.")
    if not re.fullmatch(r"\d+(\.\d+)? ?[MGT]i?B", str(memory), re.IGNORECASE):
        raise ValueError(f"Write memory like '500MB' or '2GB', not {memory!r}.")
    span = period(start, end, dayfirst, yearfirst)
    named = {"sender": sender, "receiver": receiver, "amount": amount, "time": time}
    unwanted = [str(each) for each in ([exclude] if isinstance(exclude, int | str) else exclude)]
    limits, excluded, options = [], False, Options(header, sep, sheet)
    with TemporaryDirectory() as folder:
        for number, (name, source) in enumerate(_sources(table).items()):
            readings = number_readings(decimal), time_readings(dayfirst, yearfirst)
            with naming_the_file(name):
                for count, part in _parts(source, options, readings):
                    rows = _standardise(part[_columns(part, named)], unit, missing, *readings)
                    limits += [rows["time"].min(), rows["time"].max()] if len(rows) else []
                    excluded |= (out := _touching(rows, unwanted)).any()
                    kept = within(rows["time"], span) & ~out & (rows["source"] != rows["target"])
                    file = Path(folder, f"{number}-{count}.parquet")
                    rows[kept].to_parquet(file, index=False, **PLAIN_PARQUET)
        pairs = _summarise(folder, top, both_ends, memory)
    if unwanted and not excluded:
        warnings.warn(f"No wallet in exclude is in the table: {examples(unwanted)}.", stacklevel=2)
    if pairs.empty:
        rest = f"runs from {min(limits)} to {max(limits)}" if limits else "has no rows"
        raise ValueError(f"No transfer is left. The table {rest}. Check start, end and exclude.")
    return pairs


def _sources(table: Any) -> dict[str, Any]:
    if isinstance(table, pd.DataFrame):
        return {"The DataFrame": table}
    paths = [table] if isinstance(table, str | os.PathLike) else list(table)
    if not paths:
        raise ValueError("The list of files is empty. Check the folder and the pattern.")
    if len({Path(path).expanduser().resolve() for path in paths}) < len(paths):
        raise ValueError("A file is listed twice, so its transfers would count twice.")
    return {str(path): existing(Path(path)) for path in paths}


def _parts(source: Any, options: Options, readings: tuple[Readings, ...]) -> Iterator[tuple]:
    """The numbered parts, and all of them again if a late row overturns how early ones were read."""
    if isinstance(source, pd.DataFrame):
        yield 0, source.rename(columns=str).reset_index(drop=True)
    else:
        yield from enumerate(table_parts(source, options))
    if False in [each.settle() for each in readings]:
        yield from enumerate(table_parts(source, options))


def _columns(table: pd.DataFrame, named: dict[str, Any]) -> list[str]:
    """The names of the sender, the receiver, the amount and the time."""
    found, columns = [], list(table.columns)
    for role, name in named.items():
        usual = [each for each in columns if re.fullmatch(USUAL_NAMES[role], each.strip().lower())]
        if name is None and len(usual) != 1:
            raise ValueError(
                f"Which column is the {role}? Pass {role}= one of {examples(usual or columns)}."
            )
        found.append(usual[0] if name is None else find_column(columns, name))
    if len(set(found)) < 4 or any(columns.count(name) > 1 for name in found):
        raise ValueError(f"Name four columns that all differ, not {examples(found)}.")
    return found


def _standardise(
    part: pd.DataFrame, unit: str | None, missing: Any, amounts: Readings, times: Readings
) -> pd.DataFrame:
    """The columns ``source``, ``target``, ``satoshi`` and ``time``, with every cell checked."""
    sender, receiver, amount, time = (part[name] for name in part)
    source, target = as_ids([sender, receiver], missing)
    if amount.dtype == "float32":
        raise ValueError(f"{amount.name!r} is float32, which has lost digits. Use the originals.")
    if amount.dtype.kind != "i":
        typed = pd.api.types.infer_dtype(amount) in ("floating", "decimal")
        amount = as_text(amount, MISSING) if typed else amounts.read(as_text(amount, MISSING))
    columns = {"source": source, "target": target, "satoshi": amount}
    rows = pd.DataFrame(columns, copy=False).assign(time=read_times(time, times))
    rows = rows.dropna(subset=["source", "target"]) if missing else rows
    if (gaps := rows.isna().any(axis=1)).any():
        row = part.loc[gaps.idxmax()].astype(str).to_dict()
        raise ValueError(f"The row {row} has an empty cell. Fill in or drop such rows.")
    return rows.assign(satoshi=_satoshi(rows["satoshi"].rename(amount.name), unit))


def _satoshi(amounts: pd.Series, unit: str | None) -> Any:
    """Integers, or digits such as 1234.5, as exact numbers of satoshi."""
    heading = re.fullmatch(USUAL_NAMES["amount"], amounts.name.strip().lower())
    units = {name for name in DECIMAL_PLACES if heading and heading[name]}
    if len(units := units | ({unit.lower()} if unit else set())) != 1:
        cure = f"contradicts unit={unit!r}" if units else "needs unit='BTC' or unit='satoshi'"
        raise ValueError(f"The heading {amounts.name!r} {cure}. One BTC is 100,000,000 satoshi.")
    places, cells = DECIMAL_PLACES[unit := units.pop()], pa.chunked_array(pa.array(amounts))
    size = cells.cast(pa.float64(), safe=False).to_numpy()
    too_large = size * 10**places > ALL_SATOSHI
    if (bad := amounts[size < 0]).size:
        cure = "are negative. Swap those rows' sender and receiver"
    elif (bad := amounts[too_large]).size:
        cure = "exceed all the bitcoin there is. Check the unit"
    elif amounts.dtype.kind == "i":
        return amounts.astype("int64") * 10**places
    else:
        with suppress(pa.ArrowInvalid):  # pyarrow refuses to drop a digit
            exact = cells.cast(pa.decimal128(38, places)).combine_chunks()
            return exact.view(pa.decimal128(38, 0)).cast(pa.int64()).to_numpy()
        bad = amounts[[bool(Decimal(each).scaleb(places) % 1) for each in amounts]]
        cure = "hold part of a satoshi. Check the unit and decimal=, or round"
    raise ValueError(f"In {unit}, amounts such as {examples(bad[:1])} in {amounts.name!r} {cure}.")


def _touching(rows: pd.DataFrame, wallets: list[str]) -> pd.Series:
    numbered = rows["source"].dtype.kind == "i"
    ids = [int(w) for w in wallets if re.fullmatch(r"0|-?[1-9]\d*", w)] if numbered else wallets
    return rows["source"].isin(ids) | rows["target"].isin(ids)


def _summarise(folder: str, top: int | None, both_ends: bool, memory: str) -> pd.DataFrame:
    """Add up the parts in the folder. If any has text for ids, DuckDB makes them all text."""
    import duckdb

    settings: dict[str, Any] = {"memory_limit": memory, "temp_directory": folder}
    settings |= {"autoinstall_known_extensions": False, "preserve_insertion_order": False}
    settings["threads"] = min(4, os.cpu_count() or 1)  # each needs its own buffers
    try:
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            files = os.path.join(glob.escape(folder), "*.parquet")
            parts = connection.read_parquet(files, union_by_name=True, hive_partitioning=False)
            parts.create_view("parts")
            kept = "FROM parts"
            if top:
                ranking = f"GROUP BY target ORDER BY sum(satoshi) DESC, target LIMIT {top}"
                connection.execute(f"CREATE TABLE top AS SELECT target FROM parts {ranking}")
                word = "AND" if both_ends else "OR"
                kept += f" WHERE source IN (FROM top) {word} target IN (FROM top)"
            connection.execute(f"CREATE TEMP VIEW kept AS {kept}")
            connection.execute(f"CREATE TABLE pairs AS {SUMMARY} LIMIT {MAX_PAIRS + 1}")
            if len(connection.table("pairs")) > MAX_PAIRS:
                raise ValueError(
                    f"There are more than {MAX_PAIRS:,} pairs, too many to hold. "
                    "Pass a shorter period or a smaller top, or add both_ends=True to top."
                )
            return connection.sql("FROM pairs ORDER BY source, target").df()
    except duckdb.OutOfMemoryException:
        raise MemoryError(
            f"memory={memory!r} is too little, or the disk that holds {Path(folder).parent} is "
            "full. Raise memory, or set TMPDIR to a folder with more room."
        ) from None
