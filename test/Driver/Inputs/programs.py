"""Writes the arrays of programs.mlir to a folder, or checks those that it has saved there."""

import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[2])
counts = np.arange(6, dtype=np.int32).reshape(2, 3)
numbers = np.array([1 + 2j, -3.5j], dtype=np.complex64)
if sys.argv[1] == "write":
    folder.mkdir(exist_ok=True)
    np.save(folder / "columns.npy", np.asfortranarray(counts))
    np.save(folder / "rows.npy", counts * 10)
    np.save(folder / "complex.npy", numbers.astype(">c8"))
else:
    for name, expected in ("saved", counts * 11), ("sum", counts * 11), ("same", numbers):
        actual = np.load(folder / f"{name}.npy")
        assert actual.dtype == expected.dtype and np.array_equal(actual, expected), name
