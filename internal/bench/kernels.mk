# The CPU kernels, beside their peers. Each target prints one table, and wants an idle machine.
#
# PYTHON lists one or more interpreters. Each peer is timed in all that have it, and its best time is shown.
# QUICK=1 shrinks every size, to check that the tables run.

PYTHON ?= python3

kernel_benches := $(addprefix bench-,products pruning int16 polynomials forward threads semirings)
.PHONY: bench-kernels $(kernel_benches)

kernel_bench = go run ./internal/bench/kernels -python "$(PYTHON)" $(if $(QUICK),-quick)

bench-kernels:
	@$(kernel_bench) $(kernel_benches:bench-%=%)

$(kernel_benches):
	@$(kernel_bench) $(@:bench-%=%)
