import sys

from wakeful.cli.main import main

sys.exit(main())
