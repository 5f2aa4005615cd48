# agentls shell integration for fish: OSC 133 marks and OSC 7.
if status is-interactive
    set -q __agentls_seq; or set -g __agentls_seq 0

    function __agentls_directory
        printf '\e]7;file://%s%s\a' $hostname (string escape --style=url -- $PWD)
    end

    function __agentls_start --on-event fish_preexec
        set -l line (string escape --style=url -- "$argv" | string join '')
        printf '\e]133;C;aid=%s;seq=%s;cmdline_url=%s\a' $fish_pid $__agentls_seq "$line"
    end

    function __agentls_finish --on-event fish_postexec
        set -l code $status
        __agentls_directory
        printf '\e]133;D;%s;aid=%s;seq=%s\a' $code $fish_pid $__agentls_seq
        set -g __agentls_seq (math $__agentls_seq + 1)
    end

    function __agentls_prompt --on-event fish_prompt
        __agentls_directory
        printf '\e]133;A;aid=%s\a' $fish_pid
    end
end
