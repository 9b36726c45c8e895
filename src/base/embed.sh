#!/bin/sh
# Usage: embed.sh ROOT FILE...
# Prints the C table that base/embedded.h declares, naming each FILE by its path below ROOT.
set -eu
root=$1
shift

echo '#include "base/embedded.h"'
number=0
for file; do
  # A string of octal escapes compiles many times faster than a list of numbers.
  echo "static const char file${number}[] ="
  od -An -v -to1 "$file" | tr -s ' ' '\134' | sed 's/\\$//; s/.*/"&"/'
  echo '"";'
  number=$((number + 1))
done

echo 'const EmbeddedFile embedded_files[] = {'
number=0
for file; do
  echo "{\"${file#"$root"/}\", {file$number, sizeof file$number - 1}},"
  number=$((number + 1))
done
echo '{0}};'
