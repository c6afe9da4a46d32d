import sys

from fewsplice.cli import main

sys.exit(main())
