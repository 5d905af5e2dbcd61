version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    lll: {line-length: 120}
    depguard:
      rules:
        runtime:
          files: ["${base-path}/runtime/**", "!$test"]
          deny:
            - {pkg: github.com/conductor/conductor/compiler, desc: cmd hands the runtime what it needs as functions}
            - {pkg: github.com/conductor/conductor/gen, desc: cmd/conductor hands the registry in}
        libraries:
          files: ["${base-path}/runtime/**", "${base-path}/compiler/**"]
          deny: [{pkg: github.com/conductor/conductor/cmd, desc: only cmd imports cmd}]
        generated:
          files: ["${base-path}/compiler/**", "${base-path}/cmd/cli/**", "${base-path}/cmd/internal/**", "!$test"]
          deny: [{pkg: github.com/conductor/conductor/gen, desc: the generator must build without its own output}]
        cue:
          files: ["!${base-path}/compiler/**"]
          deny: [{pkg: cuelang.org, desc: only the compiler imports CUE}]
  exclusions:
    rules:
      # Word lists of other languages look like slips.
      - {path: runtime/internal/, linters: [misspell]}
formatters:
  enable: [gci, gofmt]
  settings:
    gci:
      sections: [standard, default, localmodule]
