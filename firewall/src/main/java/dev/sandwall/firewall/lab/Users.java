package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.linux.FileIdentity;
import dev.sandwall.linux.NamespaceThread;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.account.Account;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The users and groups that a lab knows: the suite's, then this machine's. */
record Users(Map<String, Integer> defined) {

  /** The identity's numbers, which this process has proved that it can take. */
  FileIdentity resolve(Identity identity) {
    if (!identity.isGiven()) {
      return FileIdentity.ROOT;
    }
    int uid =
        identity.user() == null
            ? 0
            : number(identity.user(), "user", name -> Account.named(name).map(Account::uid));
    int gid =
        identity.group() == null ? uid : number(identity.group(), "group", Account::gidOfGroup);
    var ids = new FileIdentity(uid, gid);
    try {
      return NamespaceThread.call(() -> ids.call(() -> ids));
    } catch (SyscallException e) {
      throw new SandwallException(
          Problem.Kind.SETUP,
          "cannot act as user "
              + uid
              + " and group "
              + gid
              + ": this user namespace does not map them",
          "run as root, or get subordinate ids: /etc/subuid, /etc/subgid and the uidmap package");
    }
  }

  private int number(String name, String kind, Function<String, Optional<Integer>> machine) {
    if (name.matches("[0-9]{1,10}") && Long.parseLong(name) < 0xffff_ffffL) {
      return (int) Long.parseLong(name);
    }
    Integer own = defined.get(name);
    return own != null
        ? own
        : machine
            .apply(name)
            .orElseThrow(
                () ->
                    SandwallException.badInput(
                        "this machine has no " + kind + " \"" + name + "\"",
                        "give its number in the suite: users: {" + name + ": 1001}"));
  }
}
