# agentls shell integration for fish: OSC 133 marks and OSC 7.
if status is-interactive
    function __agentls_directory
        printf '\e]7;file://%s%s\a' $hostname (string escape --style=url -- $PWD)
    end

    function __agentls_start --on-event fish_preexec
        set -l line (string escape --style=url -- "$argv" | string join '')
        printf '\e]133;C;aid=%s;cmdline_url=%s\a' $fish_pid "$line"
    end

    function __agentls_finish --on-event fish_postexec
        set -l code $status
        __agentls_directory
        printf '\e]133;D;%s;aid=%s\a' $code $fish_pid
    end

    function __agentls_prompt --on-event fish_prompt
        __agentls_directory
        printf '\e]133;A;aid=%s\a' $fish_pid
    end
end
