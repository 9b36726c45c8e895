# Our own hook, from the working tree. The examples are faulty on purpose, so --test holds each to
# its `expect` marks.
repos:
  - repo: local
    hooks:
      - id: magilint
        name: magilint --test
        language: script
        entry: packaging/hook.sh --enable secrets/* --test
        files: ^traces/.*\.(json|jsonl|zst|zstd)$
        require_serial: true
