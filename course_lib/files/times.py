"""Times and periods, as logs and spreadsheets write them (lessons 06 and 08)."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from course_lib.files.cells import MISSING, Readings, as_text

CLOCK = (
    r"(?i)^(?P<before>.*?)(?:(?: at |[\sT:,])(?P<h>[01]?\d|2[0-3]):(?P<m>[0-5]\d)"
    r"(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?\s*(?P<half>[ap]\.?m\.?)?\s*(?:z|utc|gmt)?"
    r"(?:(?P<zh>[+-]\d\d?):?(?P<zm>\d\d)?)?(?P<after>\]|\s.*)?)?$"
)
NAMED_MONTHS = ["%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %b %d", "%b %Y"]
COMPACT = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
UTC = "datetime64[us, UTC]"
WANTED = "times such as 2024-01-31 14:05:00 or Unix time (not a spreadsheet's day numbers)"


def time_readings(dayfirst: bool | None, yearfirst: bool) -> Readings:
    """The readings of a column of times, which give UTC. A time without a zone is in UTC."""
    orders = {None: ["%d %m %y", "%m %d %y", "%y %m %d"], True: ["%d %m %y"], False: ["%m %d %y"]}
    cure = "Pass dayfirst=True, dayfirst=False (the month is first) or yearfirst=True."
    chosen = ["%y %m %d"] if yearfirst else orders[dayfirst]
    readings = [partial(_from_text, order, len(chosen) > 1) for order in chosen]
    return Readings(readings, WANTED, cure)


def read_times(column: pd.Series, readings: Readings) -> pd.Series:
    """A column, or a part of one, as times in UTC. Only text can be read in several ways."""
    cells = column.infer_objects()
    if cells.dtype.kind not in "Miuf":
        cells = as_text(cells, MISSING)
        if not cells.dropna().str.fullmatch(r"-?\d+(\.\d+)?").all():
            return readings.read(cells)
        cells = pd.to_numeric(cells)
    return Readings([_from_values], WANTED).read(cells)


def as_times(column: pd.Series, dayfirst: bool | None = None, yearfirst: bool = False) -> pd.Series:
    """A whole column as times in UTC, with NaT for a gap.

    >>> as_times(pd.Series(["31/01/2024 14:05", "01/02/2024"])).dt.month.tolist()
    [1, 2]
    """
    readings = time_readings(dayfirst, yearfirst)
    times = read_times(column, readings)
    readings.settle()
    return times


def period(start: Any, end: Any, dayfirst: bool | None, yearfirst: bool) -> pd.Interval:
    """The times from ``start`` up to, but not including, ``end``. None leaves that side open."""
    bounds = [pd.Timestamp(year, 1, 1, tz="UTC") for year in (1, 9999)]
    for side, (name, moment) in enumerate({"start": start, "end": end}.items()):
        if pd.api.types.is_number(moment) and 1900 <= moment < 2100:
            raise ValueError(f"{name}={moment} could be a year or seconds. Write '{moment}-01-01'.")
        if moment is not None:
            bounds[side] = as_times(pd.Series([moment], name=name), dayfirst, yearfirst)[0]
    if not bounds[0] < bounds[1]:
        raise ValueError(f"start={start!r} must be a time before end={end!r}, which is left out.")
    return pd.Interval(*bounds, closed="left")


def within(times: pd.Series, span: pd.Interval) -> pd.Series:
    """Which of the times fall in the period."""
    return times.between(span.left, span.right, inclusive="left")


def _from_values(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "M":
        return pd.to_datetime(cells, utc=True).astype(UTC)
    return _from_numbers(cells)


def _from_text(order: str, unsure: bool, cells: pd.Series) -> pd.Series:
    iso = cells.where(cells.str.match(r"\d{4}-\d\d-\d\d|\d{8}T", na=False))
    times = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce").astype(UTC)
    if (rest := times.isna() & cells.notna()).any():
        times[rest] = _from_words(cells[rest], order, unsure).array
    return times


def _from_words(text: pd.Series, order: str, unsure: bool) -> pd.Series:
    """Cut the clock out of each cell. What is left is one of few days, which are read one by one."""
    parts = text.astype(pd.ArrowDtype(pa.string())).str.extract(CLOCK).fillna("").astype(str)
    days = parts["before"] + parts["after"]
    distinct = days.drop_duplicates()
    if unsure and order == "%y %m %d":  # 31/01/24 is hardly year first, unless 31 seldom changes
        steady = distinct.str[:2].nunique() <= distinct.str[-2:].nunique()
        order = order if distinct.str.contains("[-/]" if steady else "-").any() else "%Y %m %d"
    dates = pd.Series({day: _day(day, order) for day in distinct}, dtype="datetime64[us]")
    hour, minute, second, zone_hour, zone_minute = (
        parts[name].str.replace(",", ".").replace("", "0").astype(float)
        for name in ("h", "m", "s", "zh", "zm")
    )
    hour = hour.where(parts["half"] == "", hour % 12 + 12 * parts["half"].str.match("[pP]"))
    zone_minute = zone_minute.mask(parts["zh"].str.startswith("-"), -zone_minute)
    micro = (((hour - zone_hour) * 60 + minute - zone_minute) * 60 + second) * 1e6
    return (days.map(dates) + micro.round().to_numpy("timedelta64[us]")).dt.tz_localize("UTC")


def _day(written: str, order: str) -> datetime | None:
    words = re.sub(
        r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)", "", written.lower()
    )
    words = re.sub(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r"\1", words)
    words = " ".join(re.findall(r"\d+|[^\W\d]+", words))
    for layout in [order, re.sub("%y$", "%Y", order), "%Y %m %d", "%Y %m", *NAMED_MONTHS]:
        with suppress(ValueError):
            return datetime.strptime(words, layout)
    return None


def _from_numbers(numbers: pd.Series) -> pd.Series:
    """Numbers are 2024, 20240131 and the like, or Unix time in the unit that puts them after 1973."""
    low, high = (numbers.min(), numbers.max()) if numbers.count() else (0, 0)
    for digits, layout in COMPACT.items():
        if 19 * 10 ** (digits - 2) <= low <= high < 21 * 10 ** (digits - 2):
            text = numbers.where(numbers % 1 == 0).astype("Int64").astype(str)
            times = pd.to_datetime(text, format=layout, utc=True, errors="coerce").astype(UTC)
            if (times.dt.strftime(layout) == text).sum() == numbers.count():
                return times
    spreadsheet_days = 36_526 <= low <= high < 51_136  # the years 2000 to 2039
    for unit, scale in {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}.items():
        earliest = -1e10 if unit == "s" else 1e8 * scale
        if earliest <= low <= high < 1e11 * scale and not spreadsheet_days:
            times = pd.to_datetime(numbers, unit=unit, utc=True)
            return (times.dt.round("us") if times.dt.unit == "ns" else times).astype(UTC)
    return pd.Series(pd.NaT, numbers.index, UTC)
