#!/bin/sh
# pre-commit cannot build C. This runs the magilint of the checkout that it lies in, which it builds
# first if that has not been done since the sources changed. It installs nothing.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
if [ -f "$root/config.status" ]; then build=$root; else build=$root/build; fi
stamp=$build/hook.stamp
lock=$build/hook.lock

is_built() {
  [ -x "$build/magilint" ] && [ -f "$stamp" ] &&
    [ -z "$(find "$root/src" "$root/rules" -type f -newer "$stamp")" ]
}

# Several repositories share one cached checkout. The lock is a link that names its holder, so that
# one left by a killed build can be taken over.
take_lock() {
  mkdir -p "$build"
  [ -w "$build" ] || {
    echo "magilint cannot be built: $build is not writable" >&2
    exit 2
  }
  until ln -s $$ "$lock" 2>/dev/null; do
    if kill -0 "$(readlink "$lock")" 2>/dev/null; then sleep 1; else rm -f "$lock"; fi
  done
  trap 'rm -f "$lock"' EXIT
  trap 'exit 2' HUP INT TERM
}

build_once() (
  take_lock
  if is_built; then exit; fi
  "$root/bootstrap" --no-install --no-http build || exit 2
  touch "$stamp"
)

is_built || build_once
exec "$build/magilint" "$@"
