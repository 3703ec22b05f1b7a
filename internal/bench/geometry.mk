.PHONY: bench-geometry crosscheck

# Peers are timed where they are installed. On Debian: normaliz lrslib gfan polymake topcom libcgal-dev g++.
bench-geometry: build
	go run ./internal/bench/geometry bench bin/tropic

# Needs lrs, and also uses polymake if it is installed.
POLYNOMIALS ?= 4000
crosscheck:
	go run ./internal/bench/geometry crosscheck $(POLYNOMIALS)
