.PHONY: lint-console

# The admin function serves the console from beside its binary.
$(DIST)/admin/bootstrap: $(DIST)/admin/console

$(DIST)/admin/console: FORCE
	rm -rf $@
	go run ./infra/internal/console/pack $@

lint: lint-console

lint-console: $(NODE_TOOLS)
	$(NODE_BIN)/tsc -p infra/internal/console
