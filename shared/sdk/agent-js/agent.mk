AGENT_SDK := shared/sdk/agent-js
AGENT_SDK_TOOLS := $(AGENT_SDK)/node_modules/.package-lock.json

.PHONY: agent-sdk

# It compiles in the web SDK's json.ts and wire types, so the two cannot disagree.
agent-sdk: $(AGENT_SDK_TOOLS) $(NODE_TOOLS) ## Build the npm package @tapgate/agent into shared/sdk/agent-js/dist
	rm -rf $(AGENT_SDK)/dist
	$(NODE_BIN)/tsc -p $(AGENT_SDK)

# Building it is its type check.
lint: agent-sdk

# `npm pack --dry-run` would pass its flag down, and nothing would be installed.
$(AGENT_SDK_TOOLS): $(AGENT_SDK)/package-lock.json
	cd $(AGENT_SDK) && npm ci --no-dry-run --ignore-scripts --no-audit --no-fund
