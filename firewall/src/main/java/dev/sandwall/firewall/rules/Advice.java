package dev.sandwall.firewall.rules;

/** Remedies that the errors of several formats share. */
final class Advice {
  static final String LOAD_EARLIER = "define it, or list the file that does earlier in rules_file";
  static final String LOAD_MODULE =
      "load its kernel module with modprobe, or test on a kernel that is built with it";

  private Advice() {}

  static String defineUser(String name) {
    return "give its number in the suite: users: {" + name + ": 1001}";
  }
}
