# bash completion for magitap, magilint and magitrace. It needs only bash 3.2, and no helpers.

# Usage: _magi_offer COMPGEN-OPTION...
_magi_offer() {
  local match
  while IFS= read -r match; do
    COMPREPLY+=("$match")
  done < <(compgen "$@" -- "$word")
}

_magi_rules() {
  magilint --list-rules 2>/dev/null | awk '$1 ~ /^[a-z0-9_-]+\/[a-z0-9_-]+$/ { print $1 }'
}

_magi_protocols() {
  _magi_rules | cut -d/ -f1 | sort -u | grep -vxE 'wire|trace|secrets'
}

# Sets `word` and `option`, the word before it. bash splits --format=json into three words.
_magi_read_words() {
  COMPREPLY=()
  word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
  if [[ $word == = ]]; then
    word=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi
}

# Succeeds past a `--`, where the words are another command's.
_magi_in_command() {
  local index
  for ((index = 1; index < COMP_CWORD; index++)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    if ((index + 1 == COMP_CWORD)); then _magi_offer -c; fi
    return 0
  done
  return 1
}

# Where nothing is offered, `-o default` completes file names.
_magi_offer_flags() {
  if [[ $word == -* ]]; then _magi_offer -W "$* -h --help --version"; fi
}

_magitap() {
  local word option
  _magi_read_words
  _magi_in_command && return
  case $option in
    --framing) _magi_offer -W 'auto lines content-length u32be' ;;
    --connector) _magi_offer -W 'client backend' ;;
    *) _magi_offer_flags -o --output --framing --redact --listen --connect --connector ;;
  esac
}

_magilint() {
  local word option
  _magi_read_words
  case $option in
    --protocol) _magi_offer -W "$(_magi_protocols)" ;;
    --enable | --disable | --explain) _magi_offer -W "$(_magi_rules)" ;;
    --side) _magi_offer -W 'client backend' ;;
    --fail-on) _magi_offer -W 'error warning note' ;;
    --format) _magi_offer -W 'text json sarif junit github html' ;;
    *)
      _magi_offer_flags --protocol --rules --enable --disable --side --fail-on --format \
        -o --output --config --no-config --skip-unknown --coverage --follow --test -j --jobs \
        --list-rules --explain
      ;;
  esac
}

_magitrace() {
  local word option flags
  _magi_read_words
  _magi_in_command && return
  if ((COMP_CWORD == 1)); then
    _magi_offer -W 'show stats cat export replay --help --version'
    return
  fi
  case ${COMP_WORDS[1]} in
    show) flags='--frames --label --grep --direction --findings --fold --full --no-redact' ;;
    stats) flags='--format' ;;
    cat) flags='--direction' ;;
    export) flags='--format --normalize --no-redact -o --output' ;;
    replay) flags='--timeout --ignore' ;;
  esac
  case ${COMP_WORDS[1]}:$option in
    *:--protocol) _magi_offer -W "$(_magi_protocols)" ;;
    *:--direction) _magi_offer -W 'client backend stderr' ;;
    stats:--format) _magi_offer -W 'text json' ;;
    export:--format) _magi_offer -W 'fixture jsonl' ;;
    *) _magi_offer_flags "$flags" --protocol --rules --config --no-config ;;
  esac
}

complete -o default -F _magitap magitap
complete -o default -F _magilint magilint
complete -o default -F _magitrace magitrace
