# Reading and writing files: models of shape 784-128-128-10, formulas of 100,000 terms, and tables.

.PHONY: bench-files

bench-files:
	go test -p 1 -run '^$$' -bench . ./netcompile/model ./parser ./internal/table
