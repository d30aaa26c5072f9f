"""usage: tidy_units.py BUILD   Writes BUILD/tidy, and prints the files for clang-tidy to check.

Nearly all of clang-tidy's time goes to the headers of libraries, so each target becomes one file.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ONLY_FOR_GCC = re.compile(
    r" -(fno-gnu-unique|-param=\S+|Wno-restrict|Wno-subobject-linkage|Werror)\b"
)
LIST_SOURCES = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.c", "*.cpp"]


def sources_in(path: Path) -> list[str]:
    is_unity = path.parent.name == "Unity"
    return re.findall(r'#include "(.*)"', path.read_text()) if is_unity else [str(path)]


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    units: dict[Path, list[str]] = {}
    seen: set[str] = set()
    for entry in list(entries):
        entry["command"] = ONLY_FOR_GCC.sub("", entry["command"])
        sources = [each for each in sources_in(Path(entry["file"])) if each not in seen]
        seen.update(sources)
        target = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[0]
        unit = build / "tidy" / (target + Path(entry["file"]).suffix)
        unit = unit if unit.suffix == ".c" else unit.with_suffix(".cpp")
        if sources and unit not in units:
            command = entry["command"].rpartition(" -c ")[0] + f' -c "{unit}"'
            entries.append({**entry, "file": str(unit), "command": command})
        if sources:
            units.setdefault(unit, []).extend(sources)
    (build / "tidy/compile_commands.json").write_text(json.dumps(entries))
    for unit in sorted(units, key=lambda each: -len(units[each])):
        unit.write_text("".join(f'#include "{source}"\n' for source in units[unit]))
        print(unit)
    # clang-tidy gives a file of no target the flags of its nearest neighbour.
    for name in subprocess.check_output(LIST_SOURCES, text=True).splitlines():
        if Path(name).exists() and str(Path(name).resolve()) not in seen:
            print(name)


if __name__ == "__main__":
    main()
