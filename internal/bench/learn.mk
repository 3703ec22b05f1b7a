# The trainers. bench-learn prints timings, and wants an idle machine. experiments prints accuracies, and does not.
#
# MINISOM is a Python that has the package minisom.

MINISOM ?= python3

.PHONY: bench-learn experiments

bench-learn:
	@go run ./internal/bench/learn -python "$(MINISOM)" products som inference

experiments:
	@go run ./internal/bench/learn classifiers tropicalize equation14 maps clusters
