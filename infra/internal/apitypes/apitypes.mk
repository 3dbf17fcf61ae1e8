API_TYPES := shared/sdk/web/src/openapi.gen.ts
API_TYPES_DIR := infra/internal/apitypes
API_TYPES_TOOLS := $(API_TYPES_DIR)/node_modules/.package-lock.json

.PHONY: api-types lint-api-types

api-types: $(API_TYPES_TOOLS) ## Write the TypeScript wire types from docs/openapi.yaml
	node $(API_TYPES_DIR)/generate.js > $(API_TYPES).new && mv $(API_TYPES).new $(API_TYPES)

lint: lint-api-types

lint-api-types: $(API_TYPES_TOOLS)
	@node $(API_TYPES_DIR)/generate.js | diff -u $(API_TYPES) - || \
		{ echo "$(API_TYPES) is out of date: run make api-types" >&2; exit 1; }

$(API_TYPES_TOOLS): $(API_TYPES_DIR)/package-lock.json
	cd $(API_TYPES_DIR) && npm ci --ignore-scripts --no-audit --no-fund
