# agentls shell integration for bash 4.4 or later: OSC 133 marks and OSC 7.
if [[ $- == *i* ]]; then
  __agentls_marks=('') # Those that were printed since the last prompt.
  __agentls_seq=${__agentls_seq-0}

  # Prints a mark that ends in an encoded text, in one write: Neovim drops one whose end comes alone.
  __agentls_mark() {
    local LC_ALL=C mark=$1 text=${2:0:4000} plain byte
    while [[ -n $text ]]; do
      plain=${text%%[^a-zA-Z0-9/._~-]*}
      text=${text:${#plain}}
      byte=
      [[ -z $text ]] || printf -v byte '%%%02X' "'${text:0:1}"
      mark+=$plain$byte
      text=${text:1}
    done
    printf '\e]%s\a' "$mark"
  }

  # The history is the only place where bash tells the whole command line.
  __agentls_last_entry() {
    local entry
    entry=$(HISTTIMEFORMAT='' builtin history 1)
    entry=${entry#"${entry%%[0-9]*}"}
    __agentls_number=${entry%%[^0-9]*}
    __agentls_line=${entry:${#__agentls_number}+2}
  }

  __agentls_start() {
    __agentls_last_entry
    # An entry that is not new is a repeat, unless the history may have left this command out.
    if [[ $__agentls_number != "${__agentls_next-}" && (-n ${HISTIGNORE-} || ! -o history) ]]; then
      __agentls_line=
    fi
    __agentls_mark "133;C;aid=$$;seq=$__agentls_seq;cmdline_url=" "$__agentls_line"
  }

  __agentls_finish() {
    local status=${1-$?}
    # Reading the history takes a subshell, which is spared when the last mark shows a line with no space before it.
    if [[ -n ${__agentls_ignorespace-} && ${__agentls_marks[*]: -1} != *cmdline_url=[!%$'\a']* ]]; then
      __agentls_last_entry
      [[ $__agentls_line != ' '* ]] || builtin history -d "$__agentls_number"
    fi
    __agentls_marks=('')
    __agentls_mark "7;file://${HOSTNAME-}" "$PWD"
    printf '\e]133;D;%s;aid=%s;seq=%s\a' "$status" "$$" "$((__agentls_seq++))"
    return "$status"
  }

  # It runs after the user's hooks, which may have set the prompt anew.
  __agentls_prompt() {
    local status=$? start='\[\e]133;A;aid='$$'\a\]' end='\[\e]133;B;aid='$$'\a\]'
    # A profile that is read again may have dropped the first hook, or put its own ahead of it.
    if [[ ${PROMPT_COMMAND-} != __agentls_finish* ]]; then
      __agentls_finish "$status"
      PROMPT_COMMAND=$'__agentls_finish\n'${PROMPT_COMMAND-}
    fi
    PS1=${PS1-}
    PS1=${PS1//"$start"/}
    PS1=$start${PS1//"$end"/}$end
    # shellcheck disable=SC2016
    [[ ${PS0-} == *__agentls_start* ]] || PS0=${PS0-}'${__agentls_marks[${#__agentls_marks[@]}]:=$(__agentls_start)}'
    # A line that starts with a space leaves the history after it has run, instead of before.
    if [[ ${HISTCONTROL-} == *ignorespace* || ${HISTCONTROL-} == *ignoreboth* ]]; then
      HISTCONTROL=${HISTCONTROL//ignorespace/}
      HISTCONTROL=${HISTCONTROL//ignoreboth/ignoredups}
      __agentls_ignorespace=1
    fi
    __agentls_next=${HISTCMD-}
    return "$status"
  }

  if [[ ${PROMPT_COMMAND[*]-} != *__agentls_prompt* ]]; then
    PROMPT_COMMAND=$'__agentls_finish\n'${PROMPT_COMMAND-}
    # From 5.1 on it may be a list, of which an assignment replaces only the first entry.
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
      PROMPT_COMMAND+=(__agentls_prompt)
    else
      PROMPT_COMMAND+=$'\n__agentls_prompt'
    fi
  fi
fi
