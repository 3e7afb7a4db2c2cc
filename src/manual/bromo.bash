_bromo() {
    # The lists of words.
    # Bash breaks words at each colon and equals sign, and replaces only the part after the last one.
    local line=${COMP_LINE:0:COMP_POINT} offers=() offer
    local word=${line##* } own="words_of_${COMP_WORDS[1]//[^a-z]/_}[@]"
    ((COMP_CWORD > 1)) && offers+=("${!own}")
    [[ $word == -* ]] && offers+=("${words_java[@]}")
    [[ $word && $COMP_CWORD == 1 ]] && offers+=("${words_commands[@]}")
    COMPREPLY=()
    for offer in "${offers[@]}"; do
        [[ $offer == "$word"* && ($word || $offer != -*) ]] && COMPREPLY+=("${offer#"${word%"$2"}"}")
    done
    [[ $COMPREPLY ]] && compopt -o nospace 2> /dev/null
    return 0
}
complete -o default -F _bromo bromo
