#compdef bromo

_bromo() {
    # The lists of words.
    # A word that starts with < has its value attached.
    local own=words_of_${words[2]//[^a-z]/_}
    local -a offers
    ((CURRENT > 2)) && offers+=(${(P)own})
    ((CURRENT == 2)) && offers+=($words_commands)
    if [[ $PREFIX == -* ]]; then offers+=($words_java); else offers=(${offers:#-*}); fi
    local -a closed=(${offers:#\<*}) open=(${${(M)offers:#\<*}#\<})
    _describe word closed -- open -S ''
    [[ $PREFIX == -* ]] || { compset -P '*:'; _files; }
}

if [[ $funcstack[1] == _bromo ]]; then _bromo "$@"; else compdef _bromo bromo; fi
