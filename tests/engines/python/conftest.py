import signal

import pytest
import udfkit
from support import BUILD, ROOT, plugin, shell

# A background job starts with Ctrl-C ignored, and the tests of cancelling would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """The shell has created the functions of the conformance suite in it."""
    path = tmp_path_factory.mktemp("home")
    for prefix, fence in (("my_", ""), ("fenced_", "FENCED")):
        variables = [
            "--hivevar",
            f"build={BUILD}",
            "--hivevar",
            f"prefix={prefix}",
            "--hivevar",
            f"fence={fence}",
        ]
        shell(path, *variables, "-f", ROOT / "tests/conformance/functions.sql")
    return path


@pytest.fixture
def session(home):
    auxpath = [plugin(name) for name in ("tutorial", "kinds", "conditional", "instants")]
    return udfkit.Session(udfkit.Host(home, auxpath=auxpath))
