package dev.sandwall.firewall.step;

import dev.sandwall.firewall.lab.Lab;

/** Takes one of the firewall's interfaces down, or up again. */
public record LinkStep(String interfaceName, boolean up) implements Step {
  @Override
  public String kind() {
    return "link";
  }

  @Override
  public StepResult run(Lab lab) {
    lab.setLink(interfaceName, up);
    String state = up ? "up" : "down";
    return StepResult.of(kind(), interfaceName + " " + state, state, state);
  }
}
