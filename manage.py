#!/usr/bin/env python3
"""The `waypost` command, run from a checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # A source root, never a package: `platform` is also a standard module.
    sys.path.insert(0, str(Path(__file__).resolve().parent / "platform"))
    from waypost.project.cli import main

    main()
