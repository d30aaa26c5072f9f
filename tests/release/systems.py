"""Old systems to run a release in: a folder of glibc's own files, and nothing else."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
CPU = os.environ.get("UDFKIT_CPU", "x86_64")
WORK = ROOT / "build/portable" / CPU


def released(pattern):
    return max((ROOT / "build/release").glob(pattern), key=lambda path: path.stat().st_mtime)


def output_of(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def conda_environment(name, *packages):
    folder = WORK / name
    if not (folder / "conda-meta/history").exists():
        channel = "--override-channels", "-c", "conda-forge"
        output_of("micromamba", "create", "-q", "-y", "-p", folder, *channel, *packages)
    return folder


@dataclass
class System:
    environment: Path  # A conda environment with a sysroot.

    def command(self, *command, files, folder="/"):
        """`files` maps each path that the system shall have to the one that it has here."""
        glibc = self.environment / f"{CPU}-conda-linux-gnu/sysroot"
        files = {path: glibc / "lib64" for path in ("/lib", "/lib64")} | files
        files["/usr/lib64/gconv"] = glibc / "usr/lib64/gconv"
        binds = [word for inside, here in files.items() for word in ("--ro-bind", here, inside)]
        start = "bwrap", "--clearenv", "--setenv", "HOME", "/tmp", "--chdir", folder
        return *start, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", *binds, *command

    def output_of(self, *command, **options):
        return output_of(*self.command(*command, **options))

    def error_of(self, *command, **options):
        finished = subprocess.run(self.command(*command, **options), capture_output=True, text=True)
        assert finished.returncode == 1, finished.stdout + finished.stderr
        return finished.stderr
