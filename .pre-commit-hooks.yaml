# `files` selects by name, since `types: [text]` would pass over compressed traces. magilint runs on
# all cores by itself, so pre-commit need not split the files.
- id: magilint
  name: magilint
  description: Check traces and fixtures against their protocol. Builds itself on first use.
  language: script
  entry: packaging/hook.sh --skip-unknown --enable secrets/*
  files: &fixtures (^|/)(fixtures|traces|snapshots|testdata)/.*\.(json|jsonl|zst|zstd)$
  require_serial: true

- id: magilint-system
  name: magilint
  description: Check traces and fixtures against their protocol, with the installed magilint.
  language: system
  entry: magilint --skip-unknown --enable secrets/*
  files: *fixtures
  require_serial: true
