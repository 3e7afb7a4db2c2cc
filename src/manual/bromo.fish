function __bromo_words
    # The lists of words.
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -l own words_of_(string replace --all --regex '[^a-z]' _ -- "$before[2]")
    set -l offers $$own
    set -q before[2]; or set -a offers $words_commands
    if string match --quiet -- '-*' (commandline --current-token)
        string join \n -- $offers $words_java
    else
        string match --invert -- '-*' $offers
    end
end
complete --command bromo --arguments '(__bromo_words)'
