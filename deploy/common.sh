# shellcheck shell=bash
# What the commands in this folder share. They work in the checkout's root, where .env lies.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# An attestation holds the time of its build, so an unchanged image would count as new.
export BUILDX_NO_DEFAULT_ATTESTATIONS=1

fail() {
  echo "error: $*" >&2
  exit 1
}

docker compose version >/dev/null 2>&1 ||
  fail "Docker with Compose 2.24 or newer is needed. Install it, then run this again."
