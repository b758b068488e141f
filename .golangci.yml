version: "2"

run:
  build-tags: [boot, corpus, gitops, scale]

linters:
  default: standard
  enable:
  - asciicheck
  - bidichk
  - bodyclose
  - copyloopvar
  - durationcheck
  - errname
  - errorlint
  - gocheckcompilerdirectives
  - gocritic
  - godox
  - intrange
  - loggercheck
  - makezero
  - misspell
  - modernize
  - nakedret
  - nilerr
  - nilnesserr
  - nolintlint
  - nosprintfhostport
  - predeclared
  - promlinter
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  - usetesting
  - wastedassign
  settings:
    errcheck:
      exclude-functions:
      - fmt.Fprint
      - fmt.Fprintf
      - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
      - name: blank-imports
      - name: context-keys-type
      - name: dot-imports
      - name: early-return
      - name: error-return
      - name: exported
      - name: indent-error-flow
      - name: package-comments
      - name: receiver-naming
      - name: superfluous-else
      - name: unreachable-code
      - name: unused-parameter
      - name: var-naming
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [capivara.dev/capivara]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
