.PHONY: test-java-example

test: test-java-example
# By the command that the manual gives.
test-java-example: setup-test install-libraries
	cd examples/java && JAVA_HOME=$(JDK) sh -ec "$$(grep '^unshare .* mvn' ../../docs/java-api.md || echo false) --batch-mode"
