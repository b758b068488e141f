.PHONY: scale
scale: ## Measure the controllers with up to 5,000 Clusters (Linux, twenty minutes)
	go test -tags scale -count=1 -timeout 60m -v ./e2e/scale
