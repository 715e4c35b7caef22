#!/usr/bin/env bash
# Runs its arguments with a distccd of their own on loopback, and prints its log to the standard
# error. Nothing falls back to compiling locally.
set -euo pipefail

server=
trap 'kill "$server" 2>/dev/null || true; wait; cat distccd.log >&2' EXIT

# The server ends at once if its port is taken.
for _ in {1..20}; do
  port=$((20000 + RANDOM % 10000))
  : >distccd.log
  setsid distccd --daemon --no-detach --jobs 1 --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" \
    --log-stderr --log-level info 2>distccd.log &
  server=$!
  while kill -0 "$server" 2>/dev/null; do
    if grep -q 'listening on' distccd.log; then break 2; fi
    sleep 0.05
  done
done
kill -0 "$server"

DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 "$@"
