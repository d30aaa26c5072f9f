import pytest
from systems import CPU, WORK, System, conda_environment, output_of, released


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("the prefix")
    output_of("tar", "xf", released(f"*-{CPU}.tar.gz"), "--strip-components=1", "-C", folder)
    return folder


@pytest.fixture(scope="session")
def glibc_2_17():
    return System(WORK / "toolchain")


@pytest.fixture(scope="session")
def glibc_2_28():
    return System(conda_environment("glibc-2.28", "sysroot_linux-64=2.28"))
