# Everything is built with the same flags, static and without local paths, so that all of it shares one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(GOFLAGS) -trimpath)

UNIT_PACKAGES = $(shell go list ./... | grep -v '/e2e$$')
RACE_PACKAGES ?= $(UNIT_PACKAGES)
# The tests of other projects' classes are built only where those are given. They fail if a file is missing.
TEST_TAGS := $(if $(CAPIVARA_CORPUS)$(wildcard ../shared/classes),-tags corpus)
FUZZTIME ?= 1m
GOLANGCI_LINT ?= bin/golangci-lint

.DEFAULT_GOAL := help
.PHONY: help build generate demo programs test test-unit test-e2e test-race test-cluster-api-1.13 fuzz lint verify clean

# The compiler, the linker and the tests are all quicker if they collect garbage less often.
programs test-unit test-e2e test-race: export GOGC ?= 400

help: ## List the targets
	@grep -hE '^[a-z0-9.-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /|/' | awk -F'|' '{printf "  %-22s %s\n", $$1, $$2}'

build: ## Build bin/capivara
	go build -o bin/capivara ./cmd/capivara

generate: ## Regenerate the schemas, the variable reference, the roles and the chart's files
	go generate ./...

demo: programs ## Show Capivara under a real, local Cluster API; KEEP=1 leaves it running
	@go build -o bin/demo ./e2e/demo
	@exec bin/demo $(if $(filter-out 0 false,$(KEEP)),-keep)

programs: ## Fetch Kubernetes' programs and build Cluster API's, into bin
	@echo "Preparing the programs in bin/. The first time, this takes up to ten minutes."
	@go run ./e2e/setup

test: programs ## Run the unit and end-to-end tests
	$(if $(TEST_TAGS),,@echo "CAPIVARA_CORPUS is not set, so the tests with the build tag corpus are left out.")
	@$(MAKE) --no-print-directory test-unit test-e2e

test-unit: bin/provider-crds ## Run the tests that start no management cluster
	@echo "go test (unit)"
	@go test $(TEST_TAGS) $(UNIT_PACKAGES)

# From its folder, so that go test shows progress as it comes.
test-e2e: bin/provider-crds ## Run the end-to-end tests; RUN=regexp picks some, and CAPIVARA_CLUSTER_API=1.13 the version of Cluster API
	cd e2e && go test $(TEST_TAGS) -timeout 50m $(if $(RUN),-v -run '$(RUN)')

# Discovery, admission, patches, a hook's message, the controllers, and the command line.
SHORT_E2E := ClassWithNoVariablesListsOurs|BadValuesAreRefusedAtApply|OverrideChangesOnlyItsPool|PackInASettingFollowsItsProvider
SHORT_E2E := $(SHORT_E2E)|BrokenClustersDoNotBlockOthers|AStoredClusterCanBePausedAndDeleted|RenderReadsWhatKubectlGets

test-cluster-api-1.13: ## Run a few end-to-end tests on Cluster API 1.13
	@$(MAKE) --no-print-directory test-e2e CAPIVARA_CLUSTER_API=1.13 RUN='$(SHORT_E2E)'

test-race: bin/provider-crds ## Run the unit tests under the race detector; RACE_PACKAGES picks some
	CGO_ENABLED=1 go test -race $(TEST_TAGS) $(RACE_PACKAGES)

fuzz: ## Run each fuzz test in turn, for FUZZTIME
	@set -e; for package in $(UNIT_PACKAGES); do \
	  for name in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
	    echo "$$package $$name"; go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) $$package; \
	  done; \
	done

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint
	go vet -tags boot,corpus,gitops,scale ./...
	$(GOLANGCI_LINT) run

verify: ## Check that generated files and go.mod are current
	@hack/verify-generated.sh

clean: ## Remove what was built and fetched
	rm -rf bin dist

bin/golangci-lint: hack/tools/go.mod
	go -C hack/tools build -o $(CURDIR)/$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

bin/containerd2: hack/containerd/go.mod
	go -C hack/containerd build -tags no_btrfs -o $(CURDIR)/$@ github.com/containerd/containerd/v2/cmd/containerd

include $(wildcard hack/*.mk)
