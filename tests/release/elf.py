"""What a file needs and offers, according to readelf."""

import re

from systems import ROOT, output_of

GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux-[\w-]+\.so\.\d")


def elf_files_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return {str(path.relative_to(folder)) for path in files if path.read_bytes()[:4] == b"\x7fELF"}


def dynamic_entries(path, kind):
    return re.findall(rf"\((?:{kind})\).*\[(.*)\]", output_of("readelf", "-d", path))


def libraries_beyond_glibc(path):
    return {name for name in dynamic_entries(path, "NEEDED") if not GLIBC.fullmatch(name)}


def needed_glibc(path):
    needs = output_of("readelf", "-V", path).partition("Version needs")[2]
    versions = re.findall(r"Name: GLIBC_(\S+)", needs)
    return max((tuple(map(int, each.split("."))) for each in versions), default=())


def exported_symbols(path):
    rows = [line.split() for line in output_of("readelf", "--dyn-syms", "-W", path).splitlines()]
    symbols = [row for row in rows if len(row) > 7 and row[4] in ("GLOBAL", "WEAK", "UNIQUE")]
    # A program's copies of glibc's variables, such as stderr, keep glibc's version.
    return {row[7] for row in symbols if row[6] != "UND" and "@GLIBC_" not in row[7]}


def assert_self_contained(path, exports):
    assert libraries_beyond_glibc(path) == set()
    assert needed_glibc(path) <= (2, 17)
    assert dynamic_entries(path, "RPATH|RUNPATH") == []
    assert [name for name in exported_symbols(path) if not re.fullmatch(exports, name)] == []
    assert bytes(ROOT) + b"/" not in path.read_bytes()
