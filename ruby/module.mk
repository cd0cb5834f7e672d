.PHONY: lint-ruby test-other-ruby

lint: lint-ruby

lint-ruby:
	rubocop --config ruby/.rubocop.yml --cache false --format quiet ruby/src bench/src/main/resources

# The sandbox's tests on another interpreter: make test-other-ruby RUBY=/opt/ruby/bin/ruby
test-other-ruby: setup-test
	$(PRIVILEGED) $(MVN) -Duser.home="$$HOME" -Dsandwall.ruby="$(RUBY)" --projects ruby --also-make test

bench::
	$(BENCH) dev.sandwall.bench.RubyBench
