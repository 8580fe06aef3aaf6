import fcntl
import shutil
import subprocess

import pytest

from lab import ROOT
from lab.releases import Collection


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    """A private copy, because another worker may package again. That takes seconds when nothing has changed."""
    (ROOT / "dist").mkdir(exist_ok=True)
    with (ROOT / "dist/.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built = subprocess.check_output([ROOT / "scripts/package"], text=True).strip()
        return shutil.copy(ROOT / built, tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def installed(tarball, tmp_path_factory):
    return Collection.install(tarball, tmp_path_factory.mktemp("collections"))
