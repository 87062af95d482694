import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]
FOLDERS = "tests/user_code", "examples/own_rule", "examples/own_objective", "examples/own_network"
USER_CODE = [str(ROOT / folder) for folder in FOLDERS]
# Stands in for a user's own modules, here and in every process that the tests start.
sys.path[:0] = USER_CODE
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), *USER_CODE])
os.environ["SDL_VIDEODRIVER"] = "dummy"
# Each core has a test process, so BLAS's threads would wait for each other.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A shell makes its background jobs, and so their children, ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Box2D needs a compiler. Without it, a test is skipped at the point where it needs it."""
    try:
        return (yield)
    except Exception as error:
        if not find_spec("Box2D") and "box2d" in str(error).lower():
            pytest.skip("Box2D is not installed")
        raise
