#!/bin/sh
# Prints each new event once, even across restarts, and saves its snapshot.
# Usage: NATS_URL=nats://127.0.0.1:4222 subscribe.sh
set -eu

# The server keeps this name's place in the stream.
name=shell-example
nats consumer add ODDCAM $name --pull --deliver all --filter 'oddcam.*.anomaly.started' --defaults >/dev/null

while true; do
  event=$(nats consumer next ODDCAM $name --raw --timeout 1m 2>/dev/null) || { sleep 1; continue; }
  field() { printf '%s' "$event" | jq -r ".data | $1 // empty"; }
  # Old evidence expires.
  nats object get "$(field .evidence.bucket)" "$(field .evidence.snapshot)" --output "$(field .event_id).jpg" --force >/dev/null || true
  field '.camera + ": " + .reason.text'
done
