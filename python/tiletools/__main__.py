"""`python -m tiletools` prints the flags with which a C compiler builds and links what export() has written."""

from pathlib import Path

from . import _native


def c_flags() -> list[str]:
    headers, libraries = Path(__file__).parent / "include", Path(_native.__file__).resolve().parent
    return [f"-I{headers}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-l:libtiletools-runtime.so.1"]


if __name__ == "__main__":
    print(*c_flags())
