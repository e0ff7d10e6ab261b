"""A stock Bindu agent that always says it is done. Its configuration is the first argument, as JSON."""

import json
import sys

from bindu.penguin.bindufy import bindufy

bindufy(json.loads(sys.argv[1]), lambda messages: "Done.")
