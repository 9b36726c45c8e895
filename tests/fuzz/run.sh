#!/bin/sh
# Runs one libFuzzer target from the build folder: run.sh SOURCE TARGET SECONDS SEED
set -eu
source=$1 target=$2 seconds=$3 seed=$4
corpus=fuzz/corpus/$target

add_streams() {
  for trace in "$source"/traces/wire/*.jsonl "$source"/tests/stored/*.zst; do
    ./magitrace cat --direction backend "$trace" >"$corpus/${trace##*/}"
  done
}

# libFuzzer tries every input that it is given before it mutates any. With all the examples, a short
# run would end there, so it gets every twentieth.
add_examples() {
  if [ "$seconds" -lt 60 ]; then step=20; else step=1; fi
  find "$source/traces" -type f | sort | awk "NR % $step == $seed % $step" | while read -r trace; do
    name=${trace#"$source/traces/"}
    cp "$trace" "$corpus/${name%%/*}-${name##*/}"
  done
}

# add_pack NAME TRACE FILE...
add_pack() {
  name=$1 trace=$2
  shift 2
  { cat "$@" && printf '\0' && cat "$trace"; } >"$corpus/$name"
}

add_packs() {
  add_pack small "$source/traces/wire/noise.jsonl" "$source/tests/fuzz/small.rules"
  for pack in "$source"/rules/*; do
    for trace in "$source/traces/${pack##*/}"/legal-*.jsonl; do
      if [ -f "$trace" ]; then add_pack "${pack##*/}" "$trace" "$pack"/*.rules; fi
    done
  done
}

# Each run starts from the same inputs, so that a seed stands for one sequence of mutations.
rm -rf "$corpus"
mkdir -p "$corpus"
case $target in
  framer) add_streams && set -- ;;
  rules) add_packs && set -- ;;
  schema) set -- -max_len=4096 "$source/tests/fuzz/schemas" ;;
  *) add_examples &&
    set -- -max_len=16384 "$source/tests/stored" "$source/tests/logs" "$source/layouts" ;;
esac

log=fuzz/$target.log
if "fuzz/$target" -seed="$seed" -max_total_time="$seconds" -timeout=60 -rss_limit_mb=3000 \
  -dict="$source/tests/fuzz/words.dict" -artifact_prefix="fuzz/$target-" "$corpus" "$@" 2>"$log"; then
  echo "$target: $(tail -n 1 "$log")"
else
  tail -n 60 "$log" >&2
  exit 1
fi
