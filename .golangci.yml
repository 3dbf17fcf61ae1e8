# Lint for bugs, not for length.
version: "2"

run:
  timeout: 30m
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - asasalint
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gochecknoinits
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # A reply that cannot be written has nobody left to tell.
        - (net/http.ResponseWriter).Write
    exhaustive:
      # A new kind of card must be handled wherever its kind is looked at.
      explicit-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # A request goes one way: functions, api, gate, then store and call.
      rules:
        product:
          files: ["**/shared/**", "**/functions/**", "!$test", "!**/shared/**/*test/**"]
          deny:
            - pkg: github.com/tapgate-dev/tapgate/infra
              desc: the product does not depend on what deploys or tests it
            - pkg: github.com/aws/aws-sdk-go-v2/config
              desc: it slows every cold start; use shared/aws/awsclient
        functions:
          files: ["**/functions/*/*.go", "!$test"]
          deny:
            - pkg: github.com/tapgate-dev/tapgate/shared/store
              desc: a function is wiring only
            - pkg: github.com/tapgate-dev/tapgate/shared/invocation
              desc: a function is wiring only
        api:
          files: ["**/shared/api/**", "!$test"]
          deny:
            - pkg: github.com/tapgate-dev/tapgate/shared/store/dynamo
              desc: handlers reach the table through a use case
            - pkg: github.com/tapgate-dev/tapgate/shared/store/bolt
              desc: handlers reach the table through a use case
            - pkg: github.com/aws/
              desc: handlers are plain net/http, so that the local server runs them too
        gate:
          files: ["**/shared/gate/**", "!$test"]
          deny:
            - pkg: github.com/tapgate-dev/tapgate/shared/api
              desc: api calls gate, and never the other way
            - pkg: github.com/tapgate-dev/tapgate/shared/store/dynamo
              desc: gate is handed its store
            - pkg: github.com/tapgate-dev/tapgate/shared/store/bolt
              desc: gate is handed its store
            - pkg: github.com/aws/
              desc: gate is handed its adapters
        below-gate:
          files:
            - "**/shared/{store,blob,call,registry,account,files,auth,secret}/**"
            - "!**/shared/api/**"
            - "!$test"
          deny:
            - pkg: github.com/tapgate-dev/tapgate/shared/api
              desc: api calls down to this package
            - pkg: github.com/tapgate-dev/tapgate/shared/gate
              desc: gate calls down to this package
        rules:
          files:
            - "**/shared/{manifest,invocation,function,text}/**"
            - "**/shared/gate/{form,grounding,markdown}/**"
            - "!$test"
          deny:
            - { pkg: os$, desc: rules do no I/O }
            - { pkg: os/, desc: rules do no I/O }
            - { pkg: net$, desc: rules do no I/O }
            - { pkg: net/http$, desc: rules do no I/O }
            - { pkg: github.com/aws/, desc: rules do no I/O }
            - { pkg: github.com/tapgate-dev/tapgate/shared/store/dynamo, desc: rules do no I/O }
            - { pkg: github.com/tapgate-dev/tapgate/shared/store/bolt, desc: rules do no I/O }
            - { pkg: github.com/tapgate-dev/tapgate/shared/blob/, desc: rules do no I/O }
            - { pkg: github.com/tapgate-dev/tapgate/shared/registry, desc: rules do no I/O }
            - { pkg: github.com/tapgate-dev/tapgate/shared/files$, desc: rules do no I/O }
            - { pkg: github.com/tapgate-dev/tapgate/shared/gate$, desc: gate calls the rules }
            - { pkg: github.com/tapgate-dev/tapgate/shared/api, desc: api calls the rules }
  exclusions:
    presets: [std-error-handling]
    rules:
      # Subcommands register themselves. No function links them, so no cold start pays.
      - path: ^infra/tapgate/
        linters: [gochecknoinits]
      # Tests and messages quote other languages.
      - path: _test\.go$
        linters: [misspell]

formatters:
  enable: [gofmt]
