import sys

from linger_agent.main import main

sys.exit(main())
