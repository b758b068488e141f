.PHONY: bench

bench: export CAPIVARA_REQUESTS := $(CURDIR)/bin/requests
bench: programs ## Time GeneratePatches and two baselines, on requests recorded from the real controller
	rm -rf $(CAPIVARA_REQUESTS)
	cd e2e && go test $(TEST_TAGS) -v -run '^TestRecordRequest'
	go test ./handlers -run '^$$' -bench GeneratePatches -benchtime 21x
	go test ./handlers -run '^$$' -bench DiscoverVariables
	go test ./handlers -run '^$$' -bench RolloutPolicy -benchtime 101x
	go test $(TEST_TAGS) ./internal/cli/extract -run '^$$' -bench Extracted -benchtime 7x
