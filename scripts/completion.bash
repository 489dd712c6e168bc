# Completes likeness's commands and options from its own --help, and otherwise file names.
# shellcheck shell=bash
_likeness() {
    local word=${COMP_WORDS[COMP_CWORD]} help commands at=1
    local -a command=("${COMP_WORDS[0]/#\~/$HOME}")
    while
        help=$(ARGP_HELP_FMT=rmargin=1000 "${command[@]}" --help 2>/dev/null)
        commands=$(sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
        [ "$at" -lt "$COMP_CWORD" ] && [ -n "$commands" ]
    do
        grep -qxF -- "${COMP_WORDS[at]}" <<<"$commands" || return
        command+=("${COMP_WORDS[at++]}")
    done
    if [[ $word == -* ]]; then
        commands=$(sed -n 's/^ *\(-., \)\{0,1\}\(--[a-z][a-z-]*\).*/\2/p' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word")
}
complete -o default -F _likeness likeness
