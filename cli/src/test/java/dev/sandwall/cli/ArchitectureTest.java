package dev.sandwall.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("/test-classes/"))
          .importPackages("dev.sandwall");

  @Test
  void arrowsBetweenModulesPointOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("cli")
        .definedBy("dev.sandwall.cli..")
        .layer("junit")
        .definedBy("dev.sandwall.junit..")
        .layer("firewall")
        .definedBy("dev.sandwall.firewall..")
        .layer("playground")
        .definedBy("dev.sandwall.playground..")
        .layer("ruby")
        .definedBy("dev.sandwall.ruby..")
        .layer("linux")
        .definedBy("dev.sandwall.linux..")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("junit")
        .mayOnlyAccessLayers("firewall")
        .whereLayer("firewall")
        .mayOnlyAccessLayers("linux")
        .whereLayer("playground")
        .mayOnlyAccessLayers("ruby")
        .whereLayer("ruby")
        .mayOnlyAccessLayers("linux")
        .whereLayer("linux")
        .mayNotAccessAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void theFirewallsPackagesFormNoCycle() {
    slices().matching("dev.sandwall.firewall.(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void onlyTheLinuxModuleCallsNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.sandwall.linux..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.lang.foreign..")
        .check(PRODUCT);
  }

  @Test
  void onlyThePlaygroundHoldsWebCode() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.sandwall.playground..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.javalin..", "io.helidon..", "org.eclipse.jetty..", "jakarta..")
        .check(PRODUCT);
  }

  @Test
  void onlyMainPrintsOrExits() {
    var others = noClasses().that().doNotBelongToAnyOf(Main.class);
    others.should(ACCESS_STANDARD_STREAMS).check(PRODUCT);
    others.should().callMethod(System.class, "exit", int.class).check(PRODUCT);
  }
}
