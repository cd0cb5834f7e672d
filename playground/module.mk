.PHONY: playground format-page
SCRIPTS += playground/npm-run

# For example: make playground ARGS='--port 8080'
playground: setup
	./sandwall serve $(ARGS)

format: format-page
format-page:
	playground/npm-run format

bench::
	$(BENCH) dev.sandwall.bench.PlaygroundBench
