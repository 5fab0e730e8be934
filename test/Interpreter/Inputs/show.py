"""Usage: show.py FILE. Prints an array's elements on one line."""

import sys

import numpy as np

print(*(f"{x:g}" for x in np.load(sys.argv[1]).ravel().tolist()))
