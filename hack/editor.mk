.PHONY: test-editor

test-editor: ## Test capivara schema in yaml-language-server, which npm installs into bin
	npm install --prefix bin/editor --no-audit --no-fund yaml-language-server@1.25.0
	PATH="$(CURDIR)/bin/editor/node_modules/.bin:$$PATH" go test -tags editor -count=1 -timeout 2m -run YAMLLanguageServer ./cmd/capivara
