import sys

import pytest
from elf import assert_self_contained, elf_files_in
from systems import output_of, released

PROGRAM = """
import sys
sys.path.insert(0, "/site")
import udfkit

for fenced in False, True:
    host = udfkit.Host(auxpath=["/tutorial.so", udfkit.HIVE_PLUGIN], fenced=fenced)
    session = udfkit.Session(host)
    print(udfkit.__file__)
    print(session.scalar("upper")(["straße"]).to_pylist())
    print(session.table("csm_explode")(["a|b"]).to_pydict())
    print(session.aggregate("mean")([1, 2]))
"""
ANSWERS = """/site/udfkit/__init__.py
['STRASSE']
{'input_row': [0, 0], 'tag': ['a', 'b']}
1.5
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    wheel = released("udfkit-*-py3-none-*manylinux_2_17_x86_64*.whl")
    output_of(
        sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", folder, wheel
    )
    return folder


def test_its_files_need_only_glibc_2_17(site):
    exports = {
        "udfkit/bin/udfkit-worker": "",
        "udfkit/lib/hive.so": "udfkit_plugin_entry",
        "udfkit/lib/libudfkit.so": r"udfkit_\w+",
    }
    assert elf_files_in(site) == set(exports)
    for name, pattern in exports.items():
        assert_self_contained(site / name, pattern)
    [notices] = site.glob("udfkit-*.dist-info/licenses/NOTICES.txt")
    assert "======== pcre2," in notices.read_text()


# Python's own packages need that much.
def test_it_runs_all_three_kinds_under_glibc_2_28(glibc_2_28, site, prefix):
    tutorial = prefix / "lib/udfkit/plugins/tutorial.so"
    files = {sys.prefix: sys.prefix, "/site": site, "/tutorial.so": tutorial}
    assert (
        glibc_2_28.output_of(sys.executable, "-X", "utf8", "-c", PROGRAM, files=files)
        == 2 * ANSWERS
    )
