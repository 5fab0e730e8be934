"""Writes the arrays that the tests of tt-run read into a folder."""

import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
values = np.arange(8, dtype="f4").reshape(2, 4)
for name, array in {"plain": values, "big": values.astype(">f4"), "fortran": np.asfortranarray(values)}.items():
    np.save(folder / f"{name}.npy", array)
    np.save(folder / f"{name}.doubled.npy", (array * 2).astype(array.dtype))
with open(folder / "version2.npy", "wb") as file:
    np.lib.format.write_array(file, values, version=(2, 0))
np.save(folder / "f8.npy", values.astype("f8"))
np.save(folder / "i4.npy", values.astype("i4"))
np.save(folder / "complex.npy", values.astype("c8"))
(folder / "cut.npy").write_bytes((folder / "plain.npy").read_bytes()[:-1])
