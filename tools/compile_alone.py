"""usage: compile_alone.py BUILD   Checks that each source and each header compiles by itself.

The build joins the files of a folder, which hides a missing include.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy_units import sources_in

LIST_HEADERS = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.hpp"]
# A template is compiled only in the project that it becomes.
TEMPLATES = "sdk/templates/"


def first_include(source: Path) -> str:
    found = re.search(r'^#include (".*"|<)', source.read_text(), re.MULTILINE)
    return found[1].strip('"') if found else ""


def commands_by_file(build: Path) -> dict[Path, str]:
    """A header gets the flags of a source that includes it, or else of the nearest."""
    flags: dict[Path, str] = {}
    joined: list[Path] = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for source in map(Path, sources_in(Path(entry["file"]))):
            if source.suffix == ".cpp":
                flags.setdefault(source, entry["command"].rpartition(" -o ")[0])
            if source != Path(entry["file"]):
                joined.append(source)
    commands = {source: flags[source] for source in joined}
    leading = {first_include(source) for source in flags}
    for name in subprocess.check_output(LIST_HEADERS, text=True).splitlines():
        header = Path(name).resolve()
        is_proven = any(
            name.endswith(f"/{each}") or name == each for each in leading if "/" in each
        )
        if header.exists() and not is_proven and not name.startswith(TEMPLATES):
            roots = "".join(f' -I"{each}"' for each in header.parents if each.name == "include")
            commands[header] = flags[nearest_source(header, list(flags))] + roots
    return commands


def nearest_source(header: Path, sources: list[Path]) -> Path:
    def closeness(source: Path) -> tuple[bool, int]:
        names = re.findall(r'^#include ["<](.*)[">]', source.read_text(), re.MULTILINE)
        includes_it = any(str(header).endswith(f"/{name}") for name in names)
        return includes_it, len(Path(os.path.commonpath([header, source])).parts)

    return max(sources, key=closeness)


def failure_of(build: Path, file: Path, command: str) -> str:
    # Through a file of its own, since the compiler warns of #pragma once in a main file.
    unit = build / "alone" / (str(file.relative_to(Path.cwd())).replace("/", "_") + ".cpp")
    unit.write_text(f'#include "{file}"\n')
    check = f'ccache {command} -fsyntax-only -c "{unit}"'
    finished = subprocess.run(check, shell=True, cwd=build, capture_output=True, text=True)
    return f"{file} does not compile alone:\n{finished.stderr}" if finished.returncode else ""


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    (build / "alone").mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = pool.map(lambda each: failure_of(build, *each), commands_by_file(build).items())
        sys.exit("".join(failures) or None)


if __name__ == "__main__":
    main()
