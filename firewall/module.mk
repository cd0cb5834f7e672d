# RULESETS names further rules files on which to time map and diff.
bench::
	$(BENCH) dev.sandwall.bench.AnalysisBench examples/*/nftables.conf examples/docker-host/rules.v4 $(RULESETS)
