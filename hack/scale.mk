.PHONY: scale
scale: ## Measure the controllers with 100 and 1,000 Clusters (Linux, some minutes)
	go test -tags scale -count=1 -timeout 30m -v ./e2e/scale
