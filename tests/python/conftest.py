import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def program():
    return os.environ.get("NUCLEATE_CLI", ROOT / "build" / "native" / "bin" / "nucleate")


@pytest.fixture
def cli(program, tmp_path):
    """Runs the command line in a scratch folder, and checks its exit status."""

    def run(*args, status=0, **options):
        command = [program, *map(str, args)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    return run
