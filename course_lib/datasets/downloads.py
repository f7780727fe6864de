"""Find a data set's files, downloading and verifying them on first use."""

import os
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import pooch
import requests
from requests.adapters import HTTPAdapter, MaxRetryError, Retry

from course_lib.paths import SHIPPED_DATA
from course_lib.whole_files import draft_of

DOWNLOAD_LIST = SHIPPED_DATA / "downloads.tsv"
PATIENCE = (3, 15)  # seconds to wait for a connection, and then for the next bytes
LONGEST_WAIT = 60  # seconds, when a busy server asks us to come back later


class DataUnavailableError(OSError):
    """The data is not on this computer and cannot be downloaded now."""


class DataCorruptError(OSError):
    """A file is not the one that the course was tested with."""


def data_folder() -> Path:
    """The folder of downloads: ``COURSE_DATA`` if that is set, or else the user's cache."""
    return Path(os.environ.get("COURSE_DATA") or pooch.os_cache("graph-course")).expanduser()


def download_list() -> pd.DataFrame:
    """Each download's ``dataset``, ``path``, ``bytes``, ``sha256`` and ``url``."""
    files = pd.read_csv(DOWNLOAD_LIST, sep="\t")
    return files.assign(dataset=files["path"].str.split("/").str[0])


def is_intact(path: Path, sha256: str) -> bool:
    """Whether a file has the expected hash."""
    return bool(pooch.file_hash(str(path)) == sha256)


def fetch(dataset: str, containing: str = "", folder: Path | None = None) -> Path:
    """Return the folder of ``dataset``, once its files are there and their hashes are right.

    ``containing`` picks the files whose names hold that text. Nothing is written when the files
    are already there, so the folder may be read-only. Another ``folder`` is filled from the usual
    one where it can be.
    """
    folder, files = folder or data_folder(), download_list()
    if dataset not in set(files["dataset"]):
        raise ValueError(f"{dataset!r} is not one of {', '.join(files['dataset'].unique())}.")
    wanted = (files["dataset"] == dataset) & files["path"].str.contains(containing, regex=False)
    for file in files[wanted].itertuples():
        path = folder / file.path
        if not path.exists() and (held := data_folder() / file.path).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft_of(path) as draft:
                shutil.copyfile(held, draft)
        if not path.exists():
            _download(dataset, file.url, file.sha256, path)
        elif not is_intact(path, file.sha256):
            raise DataCorruptError(
                f"{path} has the wrong SHA-256 hash. Delete it, then run `graph-course fetch`."
            )
    return folder / dataset


class _Retry(Retry):
    """Say why nothing is happening, and give up at once when the wait would be long."""

    def increment(self, *args: Any, **kwargs: Any) -> Any:
        retry, response = super().increment(*args, **kwargs), kwargs.get("response")
        if response is not None and (wait := self.get_retry_after(response)):
            if wait > LONGEST_WAIT:
                raise MaxRetryError(kwargs["_pool"], None)
            print(f"The server is busy. Asking again in {wait:.0f} s.", flush=True)
        return retry


class _RefusedError(Exception):
    """No file began to arrive, and the reason why. pooch does not try again after this."""


def _stream(url: str, file: str, _pooch: Any) -> None:
    """A downloader for pooch. urllib3 asks a busy server again, and pooch repeats a cut stream."""
    busy = [429, 500, 502, 503, 504]
    retry = _Retry(
        3,
        connect=0,
        read=1,
        other=0,
        status_forcelist=busy,
        backoff_factor=1,
        raise_on_status=False,
    )
    with requests.Session() as session, open(file, "wb") as output:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            response = session.get(url, stream=True, timeout=PATIENCE)
        except requests.exceptions.SSLError as error:
            raise _RefusedError("the server's certificate is not trusted here") from error
        except requests.RequestException as error:
            raise _RefusedError("the server cannot be reached, or does not answer") from error
        if not response.ok:
            raise _RefusedError(f"the server answered {response.status_code} {response.reason}")
        output.writelines(response.iter_content(2**16))


def _download(dataset: str, url: str, sha256: str, path: Path) -> None:
    cure = f"With a network, run `graph-course fetch {dataset}`, or set COURSE_DATA to a copy."
    if os.environ.get("COURSE_OFFLINE", "0") not in {"", "0"}:
        raise DataUnavailableError(f"{path} is missing and COURSE_OFFLINE is set. {cure}")
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")
    store = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: url}, retry_if_failed=2)
    try:
        store.fetch(path.name, downloader=_stream)
    except (_RefusedError, requests.RequestException) as error:
        cause = error if isinstance(error, _RefusedError) else "the connection kept breaking"
        raise DataUnavailableError(f"The download of {url} failed: {cause}. {cure}") from error
    except OSError as error:
        raise DataUnavailableError(f"{path} is missing and cannot be written. {cure}") from error
    except ValueError as error:
        raise DataCorruptError(
            f"{url} sent a file with the wrong SHA-256 hash, perhaps a login or error page. "
            "Nothing was saved. Sign in to the network or try another one, or set "
            "COURSE_OFFLINE=1 to work on stand-in data."
        ) from error
    finally:
        logger.setLevel(level)
    path.chmod(0o644)  # pooch leaves a file private, and a classroom shares this folder
