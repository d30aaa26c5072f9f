import shutil

import pytest
from systems import CPU, ROOT, WORK

BUILD = WORK / "build"


@pytest.fixture
def files(prefix):
    """The suite's own files, with the archive's in place of those that it looks for."""
    return {
        **{path: path for path in (ROOT / "tests/conformance", BUILD / "tests", WORK / "sqlite")},
        BUILD / "bin/udfkit-worker": prefix / "bin/udfkit-worker",
        BUILD / "lib": prefix / "lib",
        BUILD / "plugins": prefix / "lib/udfkit/plugins",
    }


def emulate(files, folder):
    """Adds qemu, and a worker that starts itself in it. Returns how to start a program there."""
    worker = BUILD / "bin/udfkit-worker"
    script = folder / "worker"
    script.write_text(f'#!/busybox sh\nexec /qemu "{worker}.real"\n')
    script.chmod(0o755)
    files[f"{worker}.real"] = files[worker]
    files[worker] = script
    files["/qemu"] = shutil.which("qemu-aarch64-static")
    files["/busybox"] = shutil.which("busybox")
    return ["/qemu"]


@pytest.mark.parametrize("engine", ["c_api", "c_rows", "sqlite"])
def test_the_engine_conforms_under_glibc_2_17(glibc_2_17, files, engine, tmp_path):
    start = emulate(files, tmp_path) if CPU == "aarch64" else []
    printed = glibc_2_17.output_of(
        *start, BUILD / "tests/conformance/conformance", engine, files=files
    )
    assert printed.endswith(" cases, 0 faults\n")
