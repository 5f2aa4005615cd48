if [[ -r ~/.bashrc ]]; then . ~/.bashrc; fi
. "${BASH_SOURCE[0]%/*}/init.bash"
