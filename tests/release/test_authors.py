"""From the archive to a plugin for old systems, as its author would go."""

import os
import shutil

import pytest
from elf import assert_self_contained
from systems import ROOT, WORK, conda_environment, output_of


def cmake(project, *arguments):
    environment = {**os.environ, "UDFKIT_TOOLCHAIN": str(WORK / "toolchain")}
    return output_of("cmake", *arguments, cwd=project, env=environment)


@pytest.mark.parametrize("language", ["c++", "c"])
def test_the_portable_preset_needs_only_glibc_2_17(glibc_2_28, prefix, tmp_path, language):
    output_of(prefix / "bin/udfkit", "new", "--lang", language, tmp_path / "mine")
    assert "100% tests passed" in cmake(tmp_path / "mine", "--workflow", "--preset", "portable")
    plugin = tmp_path / "mine/build/portable/mine.so"
    assert_self_contained(plugin, "udfkit_plugin_entry")
    query = "--auxpath", "/mine.so", "-e", "select sum_of_squares(i) from range(4) t(i)"
    files = {"/u": prefix, "/mine.so": plugin}
    assert glibc_2_28.output_of("/u/bin/udfkit", *query, files=files) == "14.0\n"


def test_a_plugin_brings_re2_to_a_system_that_has_only_glibc(glibc_2_28, prefix, tmp_path):
    re2 = conda_environment("re2", "re2=2023.03.02")
    project = tmp_path / "numbers"
    output_of(prefix / "bin/udfkit", "new", project)
    shutil.copy(ROOT / "tests/release/re2_plugin.cpp.in", project / "plugin.cpp")
    with open(project / "CMakeLists.txt", "a") as lists:
        lists.write("find_package(re2 REQUIRED)\ntarget_link_libraries(numbers PRIVATE re2::re2)\n")
    cmake(project, "--preset", "portable", f"-DCMAKE_PREFIX_PATH={re2}")
    cmake(project, "--build", "--preset", "portable", "--target", "numbers")
    plugin, library = project / "build/portable/numbers.so", re2 / "lib/libre2.so.10"
    assert "lacks libre2.so.10" in output_of(prefix / "bin/udfkit", "inspect", plugin)
    assert "lacks" not in output_of(prefix / "bin/udfkit", "inspect", plugin, library)
    assert "1 passed" in output_of(prefix / "bin/udfkit", "check", plugin, library)

    # The system has no libstdc++, so the worker needs the shell's, or a pinned one.
    files = {"/u": prefix, "/p.so": plugin, "/re2": re2 / "lib"}
    create = "create function f as 'FirstNumber' using jar /p.so"
    assert "libre2.so.10" in glibc_2_28.error_of("/u/bin/udfkit", "-e", create, files=files)
    for rest in (
        "jar /re2/libre2.so.10",
        "jar /re2 fenced",
        "jar /re2, jar /re2/libstdc++.so.6, jar /re2/libgcc_s.so.1 fenced",
    ):
        script = f"{create}, {rest}; select f('route 66')"
        assert glibc_2_28.output_of("/u/bin/udfkit", "-e", script, files=files) == "66\n"
