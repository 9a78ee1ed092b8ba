version: "2"
run:
  timeout: 40m
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    # The layers of docs/architecture.md. Each rule denies a folder the folders above it.
    depguard:
      rules:
        wiring:
          list-mode: lax
          files: ["**/internal/{app,demo}/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
        server:
          list-mode: lax
          files: ["**/internal/server/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
        service:
          list-mode: lax
          files: ["**/internal/service/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/service, desc: imports point down}
        formats:
          list-mode: lax
          files: ["**/internal/{output,checkfile,conformance}/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/service, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/store, desc: imports point down}
        quality:
          list-mode: lax
          files: ["**/internal/quality/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/service, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/store, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/output, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/checkfile, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/conformance, desc: imports point down}
        source:
          list-mode: lax
          files: ["**/internal/source/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/service, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/store, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/output, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/checkfile, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/conformance, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/quality, desc: imports point down}
        sql:
          list-mode: lax
          files: ["**/internal/sql/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/service, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/store, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/output, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/checkfile, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/conformance, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/quality, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/source, desc: imports point down}
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: github.com/assay-dq/assay/internal/cli, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/app, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/demo, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/server, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/service, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/store, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/output, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/checkfile, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/conformance, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/quality, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/source, desc: imports point down}
            - {pkg: github.com/assay-dq/assay/internal/sql, desc: imports point down}
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
