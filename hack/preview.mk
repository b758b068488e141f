.PHONY: bench-cli bench-cli-live

bench-cli: ## Measure render for one Cluster, and plan against files for up to 1,000 Clusters or pools (Linux)
	cd e2e && go test -run '^$$' -bench '^BenchmarkRender$$' -benchtime 10x
	cd e2e && go test -run '^$$' -bench '^Benchmark(PlanFiles|PlanPools|LargeList)$$' -benchtime 1x

bench-cli-live: programs ## Measure plan against a real API server with 1,000 Clusters (Linux, some minutes)
	cd e2e && go test -timeout 30m -run '^$$' -bench '^BenchmarkPlanLive$$' -benchtime 1x
