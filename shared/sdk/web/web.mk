WEB_SDK := shared/sdk/web

.PHONY: web-sdk lint-web

web-sdk: $(NODE_TOOLS) ## Build the npm package @tapgate/web into shared/sdk/web/dist
	rm -rf $(WEB_SDK)/dist
	go run ./infra/internal/webbuild/pack $(WEB_SDK)/dist
	$(NODE_BIN)/tsc -p $(WEB_SDK) --noEmit false --declaration --stripInternal --emitDeclarationOnly --rootDir $(WEB_SDK)/src --outDir $(WEB_SDK)/dist/types

lint: lint-web

lint-web: $(NODE_TOOLS)
	$(NODE_BIN)/tsc -p $(WEB_SDK)
