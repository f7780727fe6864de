"""The one place that turns a user's file into a table (elective: your own graph)."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from course_lib.errors import examples
from course_lib.files.cells import as_values, find_column, written
from course_lib.files.layout import (
    NOTE,
    SPACES,
    Layout,
    Options,
    choose_separator,
    find_header,
    fits,
    split,
)
from course_lib.files.networks import read_network
from course_lib.files.opening import existing, format_of, naming_the_file, open_bytes, open_text

SAMPLE_CHARACTERS, PART_CHARACTERS, PART_ROWS = 1 << 16, 1 << 24, 1 << 20
UNIT_SEPARATOR = "\x1f"
PARQUET, SHEETS = (".parquet", ".pq"), (".xlsx", ".xlsm")
UNSUPPORTED = ".xls .ods .numbers .tar .tgz .7z .gz .json .jsonl .pdf .pkl .npy .npz .mat"


def read_table(
    path: str | Path,
    header: bool | None = None,
    *,
    sep: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    text: Sequence[str | int] = (),
) -> pd.DataFrame:
    """Read any table, or a graph file's nodes, as a DataFrame.

    A column becomes booleans, integers or floats if all of it is, apart from gaps such as ``NA``.
    Anything else stays text, so the ids ``007`` and ``NA`` survive.

    Parameters
    ----------
    path : str or pathlib.Path
        Delimited text, xlsx, Parquet or a graph file. It may be compressed.
    header : bool, optional
        Whether the first row names the columns. Needed only if the file leaves that in doubt.
    sep : str, optional
        The character between cells, if the file leaves that in doubt.
    sheet : str or int, optional
        The sheet to read, if a workbook has several.
    decimal : {".", ","}, optional
        The decimal mark, if numbers such as ``1,234`` leave it in doubt.
    text : list of str or int
        Columns to leave as written, such as the versions ``1.1`` and ``1.10``.

    Returns
    -------
    pandas.DataFrame
        A column without a heading is called ``column0``, ``column1`` and so on, by its position.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("parts.csv").write_text("code;price\\n007;1,5\\n7;NA\\n")
    >>> cl.read_table("parts.csv").to_dict("list")
    {'code': ['007', '7'], 'price': [1.5, nan]}
    """
    file = existing(path)
    with naming_the_file(path):
        network = read_network(file)
        table = network.nodes if network else load_table(file, Options(header, sep, sheet))
        kept = [find_column(table.columns, name) for name in text]
        decimal = decimal or table.attrs.get("decimal")
        return pd.DataFrame(
            {n: c if n in kept else as_values(c, decimal) for n, c in table.items()}
        )


def load_table(file: Path, options: Options, *named: str | int | None) -> pd.DataFrame:
    """The whole table, less any column that has neither a heading nor a value.

    A caller who has ``named`` a column has said that there is a header.
    """
    words = [name for name in named if isinstance(name, str) and not re.match(r"column\d", name)]
    if options.header is None and words:
        options = options._replace(header=True)
    table = pd.concat(parts := list(table_parts(file, options)), ignore_index=True)
    table.attrs = parts[-1].attrs
    unnamed = table.filter(regex=r"^column\d+$")
    return table.drop(columns=unnamed.columns[unnamed.isna().all()]) if len(table) else table


def table_parts(file: Path, options: Options) -> Iterator[pd.DataFrame]:
    """A table in parts that fit in memory. Text gives columns of trimmed text, NaN where empty.

    Titles, comments, blank rows, repeats of the header, and a closing total or note are left out.
    Where the file implies a decimal mark, it is in ``attrs``.
    """
    if (suffix := format_of(file)) in UNSUPPORTED.split():
        raise ValueError(f"A {suffix} file is not read here. Save it as CSV, xlsx or Parquet.")
    if suffix in PARQUET:
        return _parquet_parts(file)
    return _sheet_parts(file, options) if suffix in SHEETS else _text_parts(file, options)


def _parquet_parts(file: Path) -> Iterator[pd.DataFrame]:
    """As in Spark, names that begin with _ or . are not data, and a folder key=value is a column.

    The index that pandas saved is described in ``attrs``, as a column's name or as a range.
    """
    found = [part.relative_to(file) for part in sorted(file.rglob("*")) if part.is_file()]
    found = [p for p in found if p.suffix in PARQUET and not any(s[0] in "._" for s in p.parts)]
    if file.is_dir() and not found:
        raise ValueError("This is a folder with no Parquet files. Name one file in it.")
    for part in found or [Path()]:
        folders = [unquote(name).replace("__HIVE_DEFAULT_PARTITION__", "") for name in part.parts]
        keys = dict(name.split("=", 1) for name in folders[:-1] if "=" in name)
        with open_bytes(file / part) as stream:
            schema = (reader := pyarrow.parquet.ParquetFile(stream)).schema_arrow
            index = (schema.pandas_metadata or {}).get("index_columns") or [None]
            batches = reader.iter_batches(PART_ROWS) if reader.metadata.num_rows else []
            for batch in batches or [schema.empty_table()]:
                table = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                table.attrs = {"index" if isinstance(index[0], str) else "range": index[0]}
                yield table.assign(**{key: keys[key] for key in keys if key not in table})


def _sheet_parts(file: Path, options: Options) -> Iterator[pd.DataFrame]:
    with open_bytes(file) as stream, pd.ExcelFile(stream, engine="openpyxl") as book:
        read = partial(pd.read_excel, book, header=None, dtype=object, na_filter=False)
        filled = [name for name, top in read(sheet_name=None, nrows=99).items() if top.shape[1] > 1]
        if options.sheet is None and filled[1:]:
            raise ValueError(f"Pass sheet= to choose among the sheets {examples(filled)}.")
        cells = read(sheet_name=[*filled, 0][0] if options.sheet is None else options.sheet)
    cells = cells.fillna("").map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    while len(cells) and re.match(f"{NOTE}|$", "".join(map(str, cells.iloc[-1]))):
        cells = cells.iloc[:-1]
    cells = cells.loc[:, (cells != "").any()]
    layout = Layout(cells.head(1000).map(str).to_numpy().tolist(), cells.shape[1])
    start, heads = find_header(layout, options, [])
    body = cells.iloc[start:].set_axis(_names(heads, layout.width), axis=1)
    table = _without_total(_without_blanks(body.where(body != ""), heads)).infer_objects()
    yield table.assign(
        **{name: written(table[name]) for name in table if table[name].dtype == object}
    )


def _text_parts(file: Path, options: Options) -> Iterator[pd.DataFrame]:
    blocks = _blocks(file)
    sample, sep = next(blocks), options.sep
    if hint := re.match(r'(?i)"?sep=(.)[^\w\n]*\n', sample):  # Excel's first line
        sep, sample = sep or hint[1], sample[hint.end() :]
    if not sep and re.match(r"\d+(::[^\s,:]+){2,}\n", sample):
        sep = "::"
    if sep and sep != SPACES and len(sep) > 1:  # the parsers cut at one character only
        blocks = map(methodcaller("replace", sep, UNIT_SEPARATOR), blocks)
        sample, sep = sample.replace(sep, UNIT_SEPARATOR), UNIT_SEPARATOR
    layout = choose_separator(lines := io.StringIO(sample).readlines(), sep)
    top = next((n for n, row in enumerate(layout.rows) if any(row)), 0)
    comment = lines[top - 1].replace('"', "").strip() if top else ""
    above = comment.lstrip("#%").split() if layout.sep == SPACES else comment.split(layout.sep)
    start, heads = find_header(layout, options, above)
    names = _names(heads, layout.width)
    part = _without_blanks(_from_rows(layout.rows[start:], names), heads)
    for block in blocks:
        yield part
        part = _without_blanks(_parse(block, layout, names), heads)
    if layout.sep == "," and not re.search(r'"[-+]?[\d.]+,\d', sample):  # no cell such as "1,5"
        part.attrs["decimal"] = "."
    yield _without_total(part)


def _blocks(file: Path) -> Iterator[str]:
    """The text in blocks of whole rows, a small one first, less any notes at its end."""
    with open_text(file) as stream:
        block = _block(stream, SAMPLE_CHARACTERS, 20)
        while following := _block(stream, PART_CHARACTERS):
            yield block
            block = following
    yield block[:-2000] + re.sub(rf'(?m)(^"?(?:{NOTE}).*+[\s,;]*+)+\Z', "", block[-2000:])


def _block(stream: IO[str], size: int, lines: int = 1) -> str:
    """About that many characters and some more lines, ending where no quote is open."""
    pieces = [stream.read(size), *(stream.readline() for _ in range(lines))]
    quotes = sum(piece.count('"') for piece in pieces)
    while quotes % 2 and len(pieces) < 1000:
        pieces.append(stream.readline())
        quotes += pieces[-1].count('"')
    return "".join(pieces).replace("\ufeff", "")


def _parse(block: str, layout: Layout, names: list[str]) -> pd.DataFrame:
    """Let pyarrow cut a block with nothing odd in it, which is many times quicker than by line."""
    sep, quotes = layout.sep, block.count('"')
    if sep == SPACES and not quotes:
        block, sep = f"\n{block}\n".replace("\t", " "), " "
        while "  " in block:
            block = block.replace("  ", " ")
        block = block.replace(" \n", "\n").replace("\n ", "\n")
    comments = any(mark in block for mark in ("#", "%", "---")) and re.search(
        f"(?m)^{layout.comment}", block
    )
    if not (comments or sep == SPACES or quotes % 2 or f'{sep} "' in block):
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block.encode()),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(delimiter=sep, newlines_in_values=quotes > 0),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
            return _as_frame([pc.utf8_trim_whitespace(column) for column in table.columns], names)
    return _from_rows(list(split(io.StringIO(block), layout.sep, layout.comment)), names)


def _from_rows(rows: list[list[str]], names: list[str]) -> pd.DataFrame:
    """The rows as a table. Here a row that does not fit refuses the file."""
    width = len(names)
    optional = names[-1] == f"column{width - 1}" and "column1" not in names  # a closing separator
    rows = [row + [""] * optional for row in rows if any(row)]
    if (odd := next((row for row in rows if not fits(row, width)), None)) is not None:
        raise ValueError(
            f"The row {examples(odd)} does not have {width} cells like the others. If the cells "
            "are cut wrongly, pass sep=. If it counts the rows below, pass header=True. If it is a "
            "remark, begin it with '# '. If rows list a node's neighbours, name the file .adjlist."
        )
    columns = [pa.array([row[n] for row in rows], pa.large_string()) for n in range(width)]
    return _as_frame(columns, names)


def _as_frame(columns: list, names: list[str]) -> pd.DataFrame:
    gapped = [pc.if_else(pc.equal(column, ""), None, column) for column in columns]
    return pa.table(gapped, names).to_pandas()


def _names(heads: list[str], width: int) -> list[str]:
    names = [(heads and heads[n]) or f"column{n}" for n in range(width)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"The header has {examples(twice)} twice. Give each column its own name.")
    return names


def _without_blanks(table: pd.DataFrame, heads: list[str]) -> pd.DataFrame:
    """Leave out empty rows, and the header where joined files repeat it."""
    words = [] if "".join(heads).isdigit() else heads
    unsure = table[table.iloc[:, 0].isna() | table.iloc[:, 0].isin(words[:1])]
    rows = np.where(unsure.isna(), "", unsure.astype(object)).tolist()
    return table.drop(index=unsure.index[[row == words or set(row) == {""} for row in rows]])


def _without_total(table: pd.DataFrame) -> pd.DataFrame:
    """Leave out a last row called Total, unless it is like the other rows and so may be one."""
    if len(table) < 2 or not re.fullmatch(r"(?i)(grand )?(totals?|sum):?", str(table.iloc[-1, 0])):
        return table
    numbers = table.apply(pd.to_numeric, errors="coerce")
    last, rest = numbers.iloc[-1], numbers.iloc[:-1]
    unlike = (last.isna() & rest.notna().all()) | (last.notna() & rest.isna().all())
    unlike |= table.iloc[-1].isna() & table.iloc[:-1].notna().all()
    sums = np.isclose(last, rest.sum()) & ((rest > 0).sum() > 1)
    return table.iloc[:-1] if (unlike | sums).any() else table
