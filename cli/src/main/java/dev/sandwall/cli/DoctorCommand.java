package dev.sandwall.cli;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.lab.Machine;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.step.Status;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = "Check this machine, and name what is missing and the remedy.",
    footer = {"", "Exit: 0 if firewall tests can run, even if some steps cannot; otherwise 3."})
final class DoctorCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin HelpOption help = new HelpOption();

  DoctorCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    boolean usable = true;
    terminal.out().println("Firewall tests");
    for (Machine.Ability ability : Machine.examine()) {
      Problem problem = ability.problem();
      usable &= problem == null || !ability.essential();
      print(
          problem == null
              ? new Check(ability.name(), "", null)
              : new Check(ability.name(), problem.message(), problem.hint()));
    }
    terminal.out().println("Ruby sandbox");
    RubyChecks.all().forEach(this::print);
    return usable ? ExitCode.OK : ExitCode.NOT_MEASURED;
  }

  private void print(Check check) {
    Palette palette = Progress.palette(terminal);
    String mark =
        check.remedy() == null
            ? palette.of(Status.PASSED, "ok     ")
            : palette.of(Status.FAILED, "MISSING");
    String finding = check.finding().isEmpty() ? "" : ": " + check.finding();
    terminal.out().println("  " + mark + " " + check.subject() + finding);
    if (check.remedy() != null) {
      terminal.out().println("          remedy: " + check.remedy());
    }
  }
}
