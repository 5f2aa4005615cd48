# agentls shell integration for zsh: OSC 133 marks and OSC 7.
if [[ -o interactive ]]; then
  typeset -gi __agentls_seq

  # Prints a mark that ends in an encoded text, in one write: Neovim drops one whose end comes alone.
  __agentls_mark() {
    emulate -L zsh -o extended_glob -o no_multibyte
    local -a match mbegin mend
    printf '\e]%s%s\a' "$1" "${${2[1,4000]}//(#b)([^a-zA-Z0-9\/._~-])/%${(l:2::0:)$(( [##16] #match ))}}"
  }

  __agentls_start() {
    __agentls_mark "133;C;aid=$$;seq=$__agentls_seq;cmdline_url=" "${1:-${3-}}"
  }

  __agentls_finish() {
    local code=$?
    __agentls_mark "7;file://${HOST-}" "$PWD"
    printf '\e]133;D;%s;aid=%s;seq=%s\a' $code $$ $((__agentls_seq++))
  }

  # It runs after the user's hooks, which may have set the prompt anew.
  __agentls_prompt() {
    local start=$'%{\e]133;A;aid='$$$'\a%}' end=$'%{\e]133;B;aid='$$$'\a%}'
    if [[ -o prompt_percent ]]; then
      PS1=$start${${${PS1-}//"$start"/}//"$end"/}$end
    fi
  }

  () {
    emulate -L zsh
    typeset -ga precmd_functions preexec_functions
    precmd_functions=(__agentls_finish ${precmd_functions:#__agentls_*} __agentls_prompt)
    preexec_functions=(${preexec_functions:#__agentls_*} __agentls_start)
  }
fi
