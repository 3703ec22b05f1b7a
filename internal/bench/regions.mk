.PHONY: bench-regions

# TABLES picks some of: rates growth large polymake
bench-regions: build
	go run ./internal/bench/regions bin/tropic $(TABLES)
