package dev.sandwall.linux.nft;

/** Numbers of nftables' interface, from linux/netfilter.h and linux/netfilter/nf_tables.h. */
public final class Nft {
  public static final int NFPROTO_INET = 1;
  public static final int NFPROTO_IPV4 = 2;
  public static final int NFPROTO_ARP = 3;
  public static final int NFPROTO_NETDEV = 5;
  public static final int NFPROTO_BRIDGE = 7;
  public static final int NFPROTO_IPV6 = 10;

  public static final int NF_INET_PRE_ROUTING = 0;
  public static final int NF_INET_LOCAL_IN = 1;
  public static final int NF_INET_FORWARD = 2;
  public static final int NF_INET_LOCAL_OUT = 3;
  public static final int NF_INET_POST_ROUTING = 4;
  public static final int NF_NETDEV_INGRESS = 0;
  public static final int NF_NETDEV_EGRESS = 1;
  public static final int NF_ARP_IN = 0;
  public static final int NF_ARP_OUT = 1;

  public static final int NF_DROP = 0;
  public static final int NF_ACCEPT = 1;
  public static final int NF_STOLEN = 2;
  public static final int NF_QUEUE = 3;
  public static final int NFT_CONTINUE = -1;
  public static final int NFT_JUMP = -3;
  public static final int NFT_GOTO = -4;
  public static final int NFT_RETURN = -5;

  public static final int NFT_META_PROTOCOL = 1;
  public static final int NFT_META_IIFNAME = 6;
  public static final int NFT_META_OIFNAME = 7;
  public static final int NFT_META_NFTRACE = 12;

  static final int NFT_MSG_NEWTABLE = 0xa00;
  static final int NFT_MSG_GETTABLE = 0xa01;
  static final int NFT_MSG_DELTABLE = 0xa02;
  static final int NFT_MSG_NEWCHAIN = 0xa03;
  static final int NFT_MSG_GETCHAIN = 0xa04;
  static final int NFT_MSG_NEWRULE = 0xa06;
  static final int NFT_MSG_GETRULE = 0xa07;
  static final int NFT_MSG_DELRULE = 0xa08;
  static final int NFT_MSG_GETSETELEM = 0xa0d;
  static final int NFT_MSG_GETGEN = 0xa10;
  static final int NFT_MSG_TRACE = 0xa11;

  static final int NFTA_TABLE_NAME = 1;
  static final int NFTA_TABLE_FLAGS = 2;
  static final int NFTA_TABLE_HANDLE = 4;
  static final int NFTA_CHAIN_TABLE = 1;
  static final int NFTA_CHAIN_HANDLE = 2;
  static final int NFTA_CHAIN_NAME = 3;
  static final int NFTA_CHAIN_HOOK = 4;
  static final int NFTA_CHAIN_POLICY = 5;
  static final int NFTA_CHAIN_TYPE = 7;
  static final int NFTA_HOOK_HOOKNUM = 1;
  static final int NFTA_HOOK_PRIORITY = 2;
  static final int NFTA_HOOK_DEVS = 4;
  static final int NFTA_RULE_TABLE = 1;
  static final int NFTA_RULE_CHAIN = 2;
  static final int NFTA_RULE_HANDLE = 3;
  static final int NFTA_RULE_EXPRESSIONS = 4;
  static final int NFTA_LIST_ELEM = 1;
  static final int NFTA_EXPR_NAME = 1;
  static final int NFTA_EXPR_DATA = 2;
  static final int NFTA_DATA_VALUE = 1;
  static final int NFTA_DATA_VERDICT = 2;
  static final int NFTA_VERDICT_CODE = 1;
  static final int NFTA_VERDICT_CHAIN = 2;
  static final int NFTA_IMMEDIATE_DREG = 1;
  static final int NFTA_IMMEDIATE_DATA = 2;
  static final int NFTA_META_DREG = 1;
  static final int NFTA_META_KEY = 2;
  static final int NFTA_META_SREG = 3;
  static final int NFTA_CMP_SREG = 1;
  static final int NFTA_CMP_OP = 2;
  static final int NFTA_CMP_DATA = 3;

  private Nft() {}
}
