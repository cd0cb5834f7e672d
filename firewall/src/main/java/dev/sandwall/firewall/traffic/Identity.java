package dev.sandwall.firewall.traffic;

import org.jspecify.annotations.Nullable;

/**
 * Who sends, each by name or number. Without a user it is root; without a group, the group with the
 * user's number.
 */
public record Identity(@Nullable String user, @Nullable String group) {
  public static final Identity ROOT = new Identity(null, null);

  public static Identity user(int uid) {
    return new Identity(String.valueOf(uid), null);
  }

  public static Identity user(String name) {
    return new Identity(name, null);
  }

  public boolean isGiven() {
    return user != null || group != null;
  }
}
