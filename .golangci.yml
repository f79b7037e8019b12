version: "2"
linters:
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocritic:
      enabled-checks: [initClause] # an if header holds only what its condition tests
    misspell:
      locale: UK
      mode: restricted # comments only
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: stream/internal/ffmpeg/ # these are in the pointer checks that cgo adds
        text: dupSubExpr|underef
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/oddcam/oddcam]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
