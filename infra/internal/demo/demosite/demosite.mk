.PHONY: lint-demo

lint: lint-demo

lint-demo: $(NODE_TOOLS)
	$(NODE_BIN)/tsc -p infra/internal/demo/demosite
