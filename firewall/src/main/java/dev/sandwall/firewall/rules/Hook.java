package dev.sandwall.firewall.rules;

import dev.sandwall.linux.nft.Nft;
import java.util.Locale;

/** The points at which netfilter looks at a packet, in the order that it may meet them. */
public enum Hook {
  INGRESS,
  PREROUTING,
  INPUT,
  FORWARD,
  OUTPUT,
  POSTROUTING,
  EGRESS;

  /** Each family numbers its hooks in its own way. */
  public static Hook of(int family, int number) {
    return switch (family) {
      case Nft.NFPROTO_NETDEV -> number == Nft.NF_NETDEV_INGRESS ? INGRESS : EGRESS;
      case Nft.NFPROTO_ARP -> number == Nft.NF_ARP_IN ? INPUT : OUTPUT;
      default ->
          switch (number) {
            case Nft.NF_INET_PRE_ROUTING -> PREROUTING;
            case Nft.NF_INET_LOCAL_IN -> INPUT;
            case Nft.NF_INET_FORWARD -> FORWARD;
            case Nft.NF_INET_LOCAL_OUT -> OUTPUT;
            case Nft.NF_INET_POST_ROUTING -> POSTROUTING;
            default -> INGRESS;
          };
    };
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
