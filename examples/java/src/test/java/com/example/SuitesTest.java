package com.example;

import dev.sandwall.junit.SuiteTests;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class SuitesTest {
  @TestFactory
  Stream<DynamicTest> workstation() {
    return SuiteTests.of(Path.of("../workstation/suite.yaml"));
  }
}
