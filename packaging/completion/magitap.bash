# bash completion for magitap, magilint and magitrace. It needs only bash 3.2, and no helpers.
# The options and their values come from the program: see src/cli/options_help.h for the fields.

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

# Usage: _magi_rows AWK-PROGRAM. It sees the subcommands, and the options that apply here.
_magi_rows() {
  "$program" --option-table 2>/dev/null |
    awk -F '\t' -v command="${COMP_WORDS[1]}" -v option="$option" \
      "\$1 == \"option\" && \$2 != \"\" && \$2 != command { next } $1"
}

# Usage: _magi_complete PROGRAM. Where nothing is offered, `-o default` completes file names.
# shellcheck disable=SC2016 # the fields are awk's
_magi_complete() {
  local program=$1 index value choices
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
  COMPREPLY=()
  if [[ -x ${COMP_WORDS[0]} && ${COMP_WORDS[0]} == */* ]]; then program=${COMP_WORDS[0]}; fi
  # bash splits --format=json into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  # Past a `--`, the words are another command's, or magilint's paths.
  for ((index = 1; index < COMP_CWORD; index++)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    if ((index + 1 == COMP_CWORD)) && [[ $program != *magilint ]]; then _magi_offer -c; fi
    return 0
  done

  read -r value choices <<<"$(_magi_rows '"--" $4 == option { print $5, $6 }')"
  case $value:$word in
    PACK:*) choices=$(_magi_rules | cut -d/ -f1 | sort -u | grep -vxE 'wire|trace|secrets') ;;
    RULE:* | RULES:*) choices=$(_magi_rules) ;;
    :-*) choices=$(_magi_rows '$1 == "option" { print "--" $4; if ($3) print "-" $3 }') ;;
    :*) if ((COMP_CWORD == 1)); then choices=$(_magi_rows '$1 == "group" { print $2 }'); fi ;;
  esac
  _magi_offer -W "$choices"
}

_magitap() { _magi_complete magitap; }
_magilint() { _magi_complete magilint; }
_magitrace() { _magi_complete magitrace; }

complete -o default -F _magitap magitap
complete -o default -F _magilint magilint
complete -o default -F _magitrace magitrace
