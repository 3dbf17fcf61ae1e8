GITEA_VERSION := 1.25.5
GITEA := .tools/gitea-$(GITEA_VERSION)/bin/gitea

.PHONY: test-gitea

check: test-gitea

test-gitea: $(GITEA) ## Import a real Gitea's API, and undo its writes (needs git, and micromamba to get Gitea)
	GITEA=$(CURDIR)/$(GITEA) go test -tags gitea -count=1 -timeout 15m ./infra/e2e/gitea $(ARGS)

$(GITEA):
	@command -v micromamba >/dev/null || { echo "Gitea comes from conda-forge: install micromamba." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools/gitea-$(GITEA_VERSION) --override-channels --channel conda-forge gitea=$(GITEA_VERSION)
