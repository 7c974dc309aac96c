# Untested: see docs/server.md. Run it with:
#   HATESIEVE_API_KEY=... docker compose -f examples/compose.yaml up
services:
  hatesieve:
    build: ..
    environment:
      HATESIEVE_API_KEY: ${HATESIEVE_API_KEY:?choose a key}
    ports:
      - 127.0.0.1:8000:8000
    restart: unless-stopped
    stop_grace_period: 2m
