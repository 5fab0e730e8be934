import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import tiletools

BUILD = Path(os.environ.get("TT_BUILD") or Path(tiletools.__file__).parents[2])


@pytest.fixture(scope="session", autouse=True)
def caches(tmp_path_factory):
    for name in ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "XDG_CACHE_HOME"):
        os.environ[name] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def enabled():
    tiletools.enable()
    yield
    tiletools.disable()


@pytest.fixture(params=["cpu", "interpreter"])
def everywhere(request):
    tiletools.enable(interpret=request.param == "interpreter")
    yield
    tiletools.disable()


@pytest.fixture
def run_script(tmp_path):
    """Runs Python source in a new process, which can import these tests' helpers, and returns what it prints."""

    def run(source, **variables):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        path = os.pathsep.join([str(tmp_path), str(Path(__file__).parent), *sys.path])
        environment = {**os.environ, "PYTHONPATH": path, **variables}
        done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def mock_cuda():
    """The folder of a libcuda.so.1 that prints launches."""
    if not (BUILD / "mock-cuda").exists():
        pytest.skip("the mock of the CUDA driver is not built")
    return str(BUILD / "mock-cuda")
