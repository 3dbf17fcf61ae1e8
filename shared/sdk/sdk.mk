GO_SDKS := github.com/tapgate-dev/tapgate/shared/sdk
# The commit that pin-sdks names. It must stay in the published history.
COMMIT ?= main

.PHONY: pin-sdks

# A replace directive does not reach a module's users, so where one module of this
# repository requires another, it names a commit by its pseudo-version.
pin-sdks: ## Require the Go SDKs as of COMMIT=main in the server's and mcpapp's go.mod
	set -e; version=$$(TZ=UTC git log -1 --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=v0.0.0-%cd-%h $(COMMIT) --); \
	go mod edit -require $(GO_SDKS)/app@$$version shared/sdk/mcpapp/go.mod; \
	for sdk in agent app mcpapp; do go mod edit -require $(GO_SDKS)/$$sdk@$$version; done
