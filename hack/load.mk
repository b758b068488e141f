.PHONY: load load-race

load: ## Call the real server from sixteen callers for a minute, and watch its memory
	cd e2e && CAPIVARA_LOAD=1m go test -v -run '^TestSustainedLoad$$'

load-race: ## The same for ten seconds, against a server under the race detector
	CGO_ENABLED=1 go build -race -o bin/capivara-race ./cmd/capivara
	cd e2e && CAPIVARA_LOAD=10s CAPIVARA_LOAD_BINARY=$(CURDIR)/bin/capivara-race go test -v -run '^TestSustainedLoad$$'
