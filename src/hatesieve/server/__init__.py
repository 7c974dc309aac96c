"""The HTTP server, which needs the `server` extra."""

from hatesieve.extras import require_extra

require_extra("server", "The server")
