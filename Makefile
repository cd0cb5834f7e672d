.DEFAULT_GOAL := build
.PHONY: setup setup-test build demo test test-blind lint format install-libraries bench fuzz clean
.NOTPARALLEL:

MVN := scripts/mvn
SCRIPTS := sandwall nse-runner .ci/run $(wildcard scripts/*)
JDK = $(shell . scripts/jdk.sh && find_jdk && echo "$$jdk")
BENCH = $(JDK)/bin/java --enable-native-access=ALL-UNNAMED -cp 'bench/target/classes:build/lib/*'
# Tests make namespaces. Without root, that takes a user namespace around the JVM.
PRIVILEGED := $(shell [ "$$(id -u)" = 0 ] || \
	echo unshare --map-root-user $$(unshare -r --map-auto true 2>/dev/null && echo --map-auto))

setup:
	@scripts/setup $(wildcard */packages.txt)

setup-test:
	@scripts/setup $(wildcard */packages.txt */packages-test.txt)

build: setup
	@./sandwall --version

demo: setup
	./sandwall test examples/quickstart.yaml examples/workstation -v

test: setup-test build lint test-blind demo
	rm -f target/jacoco.exec
	$(PRIVILEGED) $(MVN) -Duser.home="$$HOME" -Pchecks verify
	test -s target/jacoco.exec
	$(MVN) -Pchecks --projects '!bench' jacoco:report@floor jacoco:check@floor

test-blind: setup
	scripts/test-blind

lint:
	shellcheck --external-sources $(SCRIPTS)

format:
	$(MVN) --quiet spotless:apply

install-libraries: setup
	$(MVN) --quiet -Dmaven.test.skip -Ddoclint=none --projects junit,ruby --also-make package \
	  org.apache.maven.plugins:maven-source-plugin:3.4.0:jar-no-fork \
	  org.apache.maven.plugins:maven-javadoc-plugin:3.12.0:jar install:install

# FLOOR is the optional path of a program, or its C source, that times the kernel alone: see docs/performance.md.
bench:: build
	@scripts/setup bench/packages-bench.txt
	$(if $(filter %.c,$(FLOOR)),@scripts/setup bench/packages-floor.txt)
	$(if $(filter %.c,$(FLOOR)),cc -O2 $(FLOOR) -o build/floor -lmnl -lnftables -lpthread)
	$(PRIVILEGED) $(BENCH) dev.sandwall.bench.FirewallBench $(FLOOR:%.c=build/floor)
	$(PRIVILEGED) $(BENCH) dev.sandwall.bench.LibraryBench

# Not part of "make test": it takes minutes, and differs from run to run.
FUZZ_SECONDS = 60
fuzz: setup
	scripts/fuzz $(FUZZ_SECONDS)

clean:
	rm -rf build dist target */target

include $(wildcard */module.mk)
