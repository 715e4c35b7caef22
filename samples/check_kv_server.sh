#!/usr/bin/env bash
# Tries the kv_server given as the argument with real and with misbehaving clients, on loopback.
set -euo pipefail
program=$1
ulimit -n "$(ulimit -Hn)"
server=""
trap '[[ -z $server ]] || kill "$server"' EXIT

expect() {
  [[ $1 == "$2" ]] || { echo "expected '$2', got '$1'" >&2; exit 1; }
}

start() {
  coproc running { exec "$program" 0 "$1"; }
  server=$!
  exec {log}<&"${running[0]}"
  read -r _ _ _ port <&"$log"
}

# The exit status also tells whether a sanitizer found a leak.
stop() {
  kill -TERM "$server"
  expect "$(cat <&"$log")" "shut down"
  wait "$server"
  server=""
}

ask() { redis-cli -h 127.0.0.1 -p "$port" "$@"; }
load() { redis-benchmark -h 127.0.0.1 -p "$port" -q "$@" >/dev/null 2>&1; }

# Sends the bytes, and prints all that comes back until the server closes the connection.
reply_to() {
  exec {client}<>"/dev/tcp/127.0.0.1/$port"
  printf '%b' "$1" >&"$client"
  tr -d '\r' <&"$client"
}

count_descriptors() { find "/proc/$server/fd" -mindepth 1 | wc -l; }

start 600000
expect "$(ask set greeting 'hello world')" OK
idle_descriptor_count=$(count_descriptors)
expect "$(ask get greeting)" "hello world"
expect "$(ask incr greeting)" "ERR value is not an integer or out of range"
expect "$(ask del greeting)$(ask get greeting)" 1
expect "$(head -c 3000000 /dev/zero | tr '\0' x | ask -x set large)" OK
expect "$(ask get large | wc -c)" 3000001

load -t ping,set,get -n 1000
load -n 8000 -P 16 incr pipelined
expect "$(ask get pipelined)" 8000
load -n 10000 -c 10000 incr crowd
expect "$(ask get crowd)" 10000

# shellcheck disable=SC2016  # the dollar signs belong to the protocol
{
  expect "$(reply_to 'PING\r\n*x\r\n')" $'+PONG\n-ERR Protocol error: invalid length'
  expect "$(reply_to '*1\r\n$999999999999\r\n')" "-ERR Protocol error: invalid length"
  expect "$(reply_to '*1\r\n$1\r\nabc\r\n')" "-ERR Protocol error: a string is longer than announced"
  printf '*2\r\n$3\r\nGET\r\n$100\r\nvanishes' >"/dev/tcp/127.0.0.1/$port"
}

# These clients are killed in the middle of pipelined requests and replies.
for key in first second third; do
  redis-benchmark -h 127.0.0.1 -p "$port" -q -l -c 100 -P 16 incr "$key" >/dev/null 2>&1 &
  benchmark=$!
  until (($(ask incr "$key") > 2000)); do sleep 0.05; done
  kill -KILL "$benchmark"
  wait "$benchmark" 2>/dev/null || true
done
deadline_seconds=$((SECONDS + 60))
until (($(count_descriptors) <= idle_descriptor_count || SECONDS > deadline_seconds)); do sleep 0.05; done
expect "$(($(count_descriptors) <= idle_descriptor_count))" 1

# This client asks for 300 MB and reads none, so its last request is never reached.
exec {stalled}<>"/dev/tcp/127.0.0.1/$port"
for _ in {1..100}; do printf 'GET large\r\n' >&"$stalled"; done
printf 'SET reached yes\r\n' >&"$stalled"
expect "$(ask ping)$(ask get reached)" PONG
stop

start 100
expect "$(reply_to 'PING\r\nGET unfinished')" +PONG
stop
