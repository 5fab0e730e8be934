"""TILETOOLS=1: enables Tiletools as soon as the process has imported Triton, which it may never do.

tiletools.pth calls watch() while Python starts.
"""

import os
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

VARIABLE = "TILETOOLS"
INTERPRET = "interpret"


def _enable() -> None:
    from . import enable

    value = os.environ.get(VARIABLE)
    if value in ("1", INTERPRET):
        enable(interpret=value == INTERPRET)


class _Watcher(MetaPathFinder):
    """Lets the other finders find Triton, and follows its loader with _enable()."""

    searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "triton" or self.searching:
            return None
        self.searching = True
        try:
            spec = find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_enable(module: ModuleType) -> None:
                execute(module)
                # If it is our own hooks that are importing Triton, enable() is already at work.
                if f"{__package__}._triton" not in sys.modules:
                    _enable()

            spec.loader.exec_module = execute_and_enable  # type: ignore[method-assign]
        return spec


def watch() -> None:
    if not any(isinstance(finder, _Watcher) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Watcher())
