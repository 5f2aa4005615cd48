# This is .zshenv in a ZDOTDIR of agentls's own. It hands the start back to the user's files.
typeset -g __agentls_init=$ZDOTDIR/init.zsh
if [[ -n ${AGENTLS_ZDOTDIR-} ]]; then ZDOTDIR=$AGENTLS_ZDOTDIR; else unset ZDOTDIR; fi
unset AGENTLS_ZDOTDIR
if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi

__agentls_load() {
  source "$__agentls_init"
  unset __agentls_init
  __agentls_finish
  __agentls_prompt
}
if [[ -o interactive ]]; then
  typeset -ga precmd_functions
  precmd_functions+=(__agentls_load)
fi
