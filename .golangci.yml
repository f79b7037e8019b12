version: "2"
linters:
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocritic:
      enabled-checks: [initClause] # an if header holds only what its condition tests
    lll:
      line-length: 120
    misspell:
      locale: UK
      mode: restricted # comments only
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go # a script, a pattern or a message reads best whole
        linters: [lll]
        source: "`"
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
