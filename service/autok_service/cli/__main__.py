"""`python -m autok_service.cli` is the `autok` command."""

import sys

from autok_service.cli import main

sys.exit(main())
