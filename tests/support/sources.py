"""Folders of Parquet files for jobs with a source, on this machine or in the tests' bucket."""

import polars as pl
import pyarrow.parquet as pq
from pyarrow import fs

from tests.support.data import blobs

COLUMNS = 8
ROWS_OF_A_PART = 2**20 // COLUMNS  # a file this large is never joined with another


class Folder:
    """`url` is a `file://` URL, or one in the bucket of the server `s3`."""

    def __init__(self, url, s3=None):
        self.url, self._s3 = url, s3
        self._path = url.partition("://")[2]
        self._files = s3.files if s3 else fs.LocalFileSystem()

    def __truediv__(self, name):
        return Folder(f"{self.url}/{name}", self._s3)

    def write(self, name, frame):
        if not self._s3:
            self._files.create_dir(self._path)
        pq.write_table(frame.to_arrow(), f"{self._path}/{name}", filesystem=self._files)

    def fill(self, files=2, rows=150):
        """Write three plain clusters with a column of ids, and return all the rows."""
        frame = pl.DataFrame(blobs(files * rows, COLUMNS)[0].round(1), [f"x{n}" for n in range(COLUMNS)])
        frame = frame.with_row_index("id")
        for number, rows_of_file in enumerate(frame.iter_slices(rows)):
            self.write(f"{number}.parquet", rows_of_file)
        return frame

    def names(self):
        found = self._files.get_file_info(fs.FileSelector(self._path, allow_not_found=True))
        return sorted(entry.base_name for entry in found)

    def rows(self):
        """Those of a destination, which must be complete."""
        assert "_SUCCESS" in self.names()
        return pl.from_arrow(pq.read_table(self._path, filesystem=self._files))
