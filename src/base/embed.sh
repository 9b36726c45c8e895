#!/bin/sh
# Usage: embed.sh ROOT FILE...
# Prints the C table that base/embedded.h declares, naming each FILE by its path below ROOT.
set -eu
root=$1
shift

echo '#include "base/embedded.h"'
number=0
for file; do
  echo "static const unsigned char file${number}[] = {"
  od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
  echo '0};'
  number=$((number + 1))
done

echo 'const EmbeddedFile embedded_files[] = {'
number=0
for file; do
  echo "{\"${file#"$root"/}\", {(const char *)file$number, sizeof file$number - 1}},"
  number=$((number + 1))
done
echo '{0}};'
