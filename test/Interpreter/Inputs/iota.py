"""Usage: iota.py FILE DTYPE COUNT [MODULUS]. Saves 0, 1, 2, ..., each taken modulo MODULUS if that is given."""

import sys

import numpy as np

path, dtype, count, *modulus = sys.argv[1:]
np.save(path, (np.arange(int(count)) % int(modulus[0] if modulus else count)).astype(dtype))
