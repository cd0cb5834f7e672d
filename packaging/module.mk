.PHONY: dist dist-tar dist-check
SCRIPTS += $(addprefix packaging/,sandwall assemble deb check try)

VERSION = $(shell ./sandwall --version | cut -d' ' -f2)
DIST_NAME = sandwall-$(VERSION)-linux-$(shell uname -m)

dist-tar: build
	packaging/assemble build/package/$(DIST_NAME) $(VERSION)
	mkdir -p dist
	tar -C build/package --sort=name --owner=0 --group=0 --numeric-owner \
	  -czf dist/$(DIST_NAME).tar.gz $(DIST_NAME)

dist: dist-tar
	@scripts/setup packaging/packages-dist.txt
	packaging/deb build/package/$(DIST_NAME) $(VERSION) dist

# Installs both packages in a clean Debian root. Needs root, and a Debian mirror.
dist-check: dist
	@scripts/setup packaging/packages-check.txt
	packaging/check dist/$(DIST_NAME).tar.gz dist/sandwall_$(VERSION)_*.deb
