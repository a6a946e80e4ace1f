"""The console script. The wheel installs this file as `rncrf_launcher`."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).with_name("rncrf_app")))
    from annotation.cli.main import cli
    from rncrf.system.garbage import collect_rarely

    collect_rarely()
    cli(prog_name="rncrf")
