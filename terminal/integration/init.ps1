# agentls shell integration for PowerShell: OSC 133 marks and OSC 7.
if (-not (Test-Path variable:global:__agentls)) {
    $global:__agentls = @{ Prompt = $function:prompt; ReadLine = $null; Error = $null; Seq = 0 }

    function global:__agentls_mark([string] $Text) { "$([char]27)]$Text$([char]7)" }

    function global:__agentls_lastError { if ($global:Error.Count) { $global:Error[0] } }

    function global:prompt {
        $succeeded = $global:?
        $code = 0
        if (-not $succeeded) {
            # $LASTEXITCODE is stale when what failed was not a program.
            $code = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
            if (-not $code -or -not [object]::ReferenceEquals((__agentls_lastError), $__agentls.Error)) { $code = 1 }
            $last = Get-History -Count 1
            if ($last -and $last.ExecutionStatus -eq 'Stopped') { $code = 130 }
        }
        $marks = ''
        if ($PWD.Provider.Name -eq 'FileSystem') {
            $path = [uri]::EscapeDataString($PWD.ProviderPath.Replace([IO.Path]::DirectorySeparatorChar, '/')).Replace('%2F', '/')
            $marks = __agentls_mark "7;file://$([Environment]::MachineName)/$($path.TrimStart('/'))"
        }
        $marks += __agentls_mark "133;D;$code;aid=$PID;seq=$($__agentls.Seq)"
        $__agentls.Seq++
        [Console]::Write($marks + (__agentls_mark "133;A;aid=$PID"))
        # This gives the user's prompt the $? that it would have had.
        if (-not $succeeded) { Write-Error 'failed' -ErrorAction Ignore }
        "$(& $__agentls.Prompt)" + (__agentls_mark "133;B;aid=$PID")
    }

    if (Get-Command PSConsoleHostReadLine -ErrorAction Ignore) {
        $__agentls.ReadLine = $function:PSConsoleHostReadLine
        function global:PSConsoleHostReadLine {
            $line = & $__agentls.ReadLine
            if ("$line".Trim()) {
                $__agentls.Error = __agentls_lastError
                $encoded = [uri]::EscapeDataString($line.Substring(0, [Math]::Min($line.Length, 4000)))
                [Console]::Write((__agentls_mark "133;C;aid=$PID;seq=$($__agentls.Seq);cmdline_url=$encoded"))
            }
            $line
        }
    }
}
