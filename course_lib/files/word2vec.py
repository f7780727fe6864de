"""Write embeddings in a form that other tools open."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from course_lib.errors import examples
from course_lib.files.opening import PACKED
from course_lib.whole_files import draft_of


def write_word2vec(embedding: pd.DataFrame, path: str | Path) -> None:
    """Write one line a node, for gensim's ``load_word2vec_format``.

    The format has no quoting, so white space in an id becomes ``_``, with a warning. If two ids
    then look alike, nothing is written. Values are single precision, as gensim holds them.

    Parameters
    ----------
    embedding : pandas.DataFrame
        One row a node, indexed by id.
    path : str or pathlib.Path
        The file, which is compressed if it ends in ``.gz``, ``.bz2`` or ``.xz``. An earlier file
        is replaced only once the new one is whole.

    Examples
    --------
    >>> import pandas as pd
    >>> from pathlib import Path
    >>> cl.write_word2vec(pd.DataFrame([[0.5, 1]], ["al"]), "vectors.txt")
    >>> Path("vectors.txt").read_text().splitlines()
    ['1 2', 'al 0.5 1']
    """
    table = pd.DataFrame(embedding)
    vectors, ids = table.to_numpy(np.float32), pd.Index([str(node) for node in table.index])
    words = pd.Index(["_".join(node.split()) or "_" for node in ids])
    if (bad := ~np.isfinite(vectors).all(axis=1)).any():
        raise ValueError(f"The vectors of {examples(ids[bad])} hold NaN or infinity. Drop them.")
    if words.has_duplicates:
        raise ValueError(
            f"The ids {examples(ids[words.duplicated(keep=False)])} would look alike in this "
            "format, which has no spaces. Rename them, or use embedding.to_csv(path)."
        )
    if (changed := ids[ids != words]).size:
        message = f"The format has no spaces, so they are written as _ in {examples(changed)}."
        warnings.warn(message, stacklevel=2)
    line = "%s" + " %.9g" * vectors.shape[1] + "\n"
    opener = PACKED.get(Path(path).suffix.lower(), open)
    with draft_of(path) as draft, opener(draft, "wt", encoding="utf-8", newline="\n") as file:
        file.write(f"{len(vectors)} {vectors.shape[1]}\n")
        for word, row in zip(words, vectors, strict=True):
            file.write(line % (word, *row.tolist()))
