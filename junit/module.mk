.PHONY: test-java-example

test: test-java-example
test-java-example: setup-test install-libraries
	$(PRIVILEGED) $(MVN) -Duser.home="$$HOME" --file examples/java/pom.xml test
