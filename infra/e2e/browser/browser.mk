BROWSER_TESTS := infra/e2e/browser
BROWSER_TOOLS := $(BROWSER_TESTS)/node_modules/.package-lock.json

.PHONY: test-browser test-firefox bench-browser

test: test-browser

test-browser: $(BROWSER_TOOLS) $(NODE_TOOLS) ## Run the Playwright tests (ARGS= narrows them); gets Chromium if need be
	cd $(BROWSER_TESTS) && npx playwright test --project=tests $(ARGS)

check: test-firefox

test-firefox: $(BROWSER_TOOLS) $(NODE_TOOLS) ## Run the main flows in Firefox (ARGS= narrows them); gets firefox-esr if need be
	cd $(BROWSER_TESTS) && npx playwright test --config firefox $(ARGS)

bench-browser: $(BROWSER_TOOLS) ## Time a new card's way to an open page, and an inbox of 500
	cd $(BROWSER_TESTS) && npx playwright test --project=benchmarks --workers=1

$(BROWSER_TOOLS): $(BROWSER_TESTS)/package-lock.json
	cd $(BROWSER_TESTS) && npm ci --no-audit --no-fund
