import shutil

import pytest
import udfkit
from support import plugin


def builds(session):
    return [session.scalar(name)(0)[0].as_py() for name in ("writer", "reader")]


@pytest.mark.parametrize("permanent", [False, True])
def test_a_plugin_changes_as_one_and_a_snapshot_keeps_it(tmp_path, permanent):
    session = udfkit.Session(udfkit.Host(tmp_path / "home"))
    source = shutil.copy(plugin("unit1"), tmp_path / "it's a.so")
    assert session.create_plugin("p", source, permanent=permanent) == []
    name = "default.p" if permanent else "p"
    assert session.execute("show plugins") == [name] == [session.scalar("writer").installed_plugin]
    before = session.snapshot()
    shutil.copy(plugin("unit2"), source)
    report = session.reload_plugin("p", permanent=permanent)
    assert [line.split()[0] for line in report] == ["added", "removed", "changed"]
    assert builds(session) + builds(before) == [2, 2, 1, 1]
    with pytest.raises(udfkit.Error, match="changes only as a whole"):
        session.drop_function("writer", permanent=permanent)
    with pytest.raises(udfkit.Error, match="there is no"):
        session.drop_plugin("p", permanent=not permanent)
    assert len(session.rollback_plugin("p", permanent=permanent)) == 3
    assert builds(session) == [1, 1]
    session.drop_plugin("p", permanent=permanent)
    assert session.function_names() == []


def test_the_functions_that_are_held_together_have_one_version(tmp_path):
    session, other = (udfkit.Session(udfkit.Host(tmp_path)) for _ in range(2))

    def install(own, build):
        own.create_plugin("p", plugin(build), permanent=True, replace=True)

    def builds_of(*functions):
        return [function(0)[0].as_py() for function in functions]

    install(other, "unit1")
    writer = session.scalar("writer")
    install(other, "unit2")
    reader = session.scalar("reader")
    assert builds_of(writer, reader) == [1, 1]
    with pytest.raises(udfkit.Error, match="you hold functions of the version before"):
        session.scalar("newer")
    writer, reader = session.scalar("writer"), session.scalar("reader")
    assert builds_of(writer, reader) == [2, 2]
    install(session, "unit1")
    assert builds_of(session.scalar("older"), writer) == [1, 2]
    install(other, "unit2")
    assert builds_of(session.scalar("newer")) == [2]
