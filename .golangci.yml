version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # An assert before another check reports both faults in one run.
      disable: [require-error]
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A test's table reads best with a case to a line.
      - path: _test\.go
        linters: [lll]
    paths:
      - node_modules

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [agentls]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
