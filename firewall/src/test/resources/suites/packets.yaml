# Each key of the packet step, shown to reach the wire by a rule that matches on it, beside a packet
# without it that the rule does not match.
x-v6: &v6 {src_ip: "fd00::1", dst_ip: "fd00::2"}

tests:
  - name: header fields, from a host and from the firewall
    rules: |
      table inet t {
        chain marks {
          ip ttl 7 accept
          ip6 hoplimit 7 accept
          ip dscp 46 accept
          ip6 dscp 46 accept
          ip frag-off & 0x4000 != 0 accept
          udp length 108 accept
          @th,64,32 0x70696e67 accept
          icmp type timestamp-request accept
          icmp type destination-unreachable icmp code 4 accept
          icmpv6 type nd-router-advert accept
          tcp flags == syn | ack | ecn accept
          ether saddr 02:00:5e:00:53:01 accept
        }
        chain input { type filter hook input priority 0; policy drop; jump marks; }
        chain output { type filter hook output priority 0; policy drop; jump marks; }
      }
    steps:
      - packet: {protocol: [tcp, udp, icmp], dst_ip: [10.0.0.2, "fd00::2"], expected_verdict: DROP}
      - packet: {from: firewall, protocol: [tcp, udp, icmp], dst_ip: [10.0.0.1, "fd00::1"], expected_verdict: DROP}
      - packet: {ttl: 7, dst_ip: [10.0.0.2, "fd00::2"], expected_verdict: ACCEPT, expected_rule: "7 accept"}
      - packet: {from: firewall, ttl: 7, dst_ip: [10.0.0.1, "fd00::1"], expected_rule: "7 accept"}
      - packet: {dscp: 46, dst_ip: [10.0.0.2, "fd00::2"], expected_rule: dscp 46, expected_chain: marks}
      - packet: {from: firewall, dscp: 0x2e, dst_ip: [10.0.0.1, "fd00::1"], expected_rule: dscp 46}
      - packet: {dont_fragment: true, expected_rule: frag-off, expected_chain: inet t marks}
      - packet: {from: firewall, dont_fragment: yes, expected_rule: frag-off}
      - packet: {protocol: udp, payload_size: 100, expected_rule: udp length 108}
      - packet: {protocol: udp, payload: ping, expected_rule: "0x70696e67"}
      - packet: {protocol: icmp, icmp_type: timestamp-request, expected_rule: timestamp-request}
      - packet: {protocol: icmp, icmp_type: 3, icmp_code: 4, expected_rule: code 4}
      - packet: {protocol: icmp, icmp_type: 3, icmp_code: 3, expected_verdict: DROP}
      - packet: {protocol: icmpv6, icmp_type: 134, expected_rule: nd-router-advert}
      - packet: {tcp_flags: [s, ACK, Ece], expected_rule: tcp flags}
      - packet: {src_mac: "02:00:5E:00:53:01", expected_rule: ether saddr}

  - name: conntrack finds every checksum right
    rules: |
      table inet t {
        chain input { type filter hook input priority 0; policy drop; ct state new accept; }
      }
    steps:
      - packet: {protocol: [tcp, udp, icmp, sctp, gre, esp, 253], dst_ip: [10.0.0.2, "fd00::2"],
                 expected_verdict: ACCEPT}
      - packet: {protocol: [tcp, udp, icmp], payload: odd, dst_ip: [10.0.0.2, "fd00::2"], expected_verdict: ACCEPT}
      - packet: {tcp_flags: [S, R], expected_verdict: DROP}

  - name: other protocols, and their ports
    rules: |
      table inet t {
        chain input {
          type filter hook input priority 0; policy drop;
          meta l4proto { gre, 253 } accept
          meta l4proto { sctp, dccp, udplite } th dport 5060 accept
        }
      }
    steps:
      - packet: {protocol: [GRE, 253], expected_verdict: ACCEPT}
      - packet: {protocol: [sctp, dccp, udplite], dst_port: 5060, expected_verdict: ACCEPT}
      - packet: {protocol: [sctp, esp, 254], dst_port: 5061, expected_verdict: DROP}

  - name: lists and ranges
    rules: |
      table inet t {
        chain input { type filter hook input priority 0; policy drop; th dport { 22, 80-82 } accept; }
      }
    steps:
      - packet: {protocol: [tcp, udp], dst_port: [22, "80-82"], src_port: [1, "65534-65535"], expected_verdict: ACCEPT}
      - packet: {dst_port: "1-1024", except_ports: [22, "80-82"], expected_verdict: DROP}
      - packet: {src_ip: [10.0.0.1, 203.0.113.9, "fd00::1"], dst_ip: [10.0.0.2, "fd00::2"], dst_port: 22,
                 expected_verdict: ACCEPT}

  - name: each packet of a list keeps its own sender, addresses and link header
    rules: |
      table inet t {
        chain input {
          type filter hook input priority 0; policy drop;
          meta pkttype broadcast accept
          ip saddr 203.0.113.9 accept
          ip6 saddr fd00::9 accept
        }
        chain output { type filter hook output priority 0; policy drop; ip daddr 10.0.0.1 udp dport 80 accept; }
      }
    steps:
      - packet: {protocol: udp, dst_ip: [10.0.0.2, 10.0.0.255, 10.0.0.2], expected_accepted: 1}
      - packet: {src_ip: [10.0.0.1, 203.0.113.9, "fd00::1", "fd00::9"], expected_accepted: 2}
      - packet: {from: firewall, protocol: [tcp, udp], dst_ip: [10.0.0.7, 10.0.0.1], expected_accepted: 1}
      - packet: {protocol: udp, src_ip: [10.0.0.1, 10.0.0.2, 203.0.113.9], expected_accepted: 2}

  - name: a count meets a limit, and each repetition is a fresh flow
    rules: |
      table inet t {
        chain input {
          type filter hook input priority 0; policy drop;
          udp dport 53 limit rate 1/hour burst 3 packets accept
          tcp dport 22 ct count 4 accept
        }
        chain output { type filter hook output priority 0; policy drop; limit rate 1/hour burst 2 packets accept; }
      }
    steps:
      - packet: {protocol: udp, dst_port: 53, count: 300, expected_accepted: 3}
      - packet: {dst_port: 22, count: 10, expected_accepted: 4}
      - packet: {from: firewall, protocol: udp, src_port: 5, count: 5, expected_accepted: 2}

  - name: forged segments make one handshake, since no stack resets it
    topology: gateway
    rules: |
      table inet t {
        chain forward {
          type filter hook forward priority 0; policy drop;
          ct state established accept
          iifname "vrh-*" ct state new tcp flags syn accept
        }
      }
    steps:
      - packet: {from: server, src_port: 443, dst_port: 4000, tcp_flags: [S, A], expected_verdict: DROP}
      - packet: {src_port: 4000, dst_port: 443, expected_rule: ct state new}
      - packet: {from: server, src_port: 443, dst_port: 4000, tcp_flags: [S, A], expected_rule: established}
      - packet: {src_port: 4000, dst_port: 443, tcp_flags: [A], expected_rule: established}

  - name: replies
    rules: |
      table inet t {
        chain input {
          type filter hook input priority 0;
          tcp dport 1 reject with tcp reset
          th dport 2 reject
          tcp dport 3 drop
        }
        chain output { type filter hook output priority 0; udp dport 4 reject; }
      }
    steps:
      - packet: {dst_port: 1, dst_ip: [10.0.0.2, "fd00::2"], expected_verdict: REJECT, expected_reply: tcp-reset}
      - packet: {protocol: [tcp, udp], dst_port: 2, dst_ip: [10.0.0.2, "fd00::2"], count: 20,
                 expected_verdict: DROP, expected_reply: icmp-unreachable}
      - packet: {dst_port: 3, expected_verdict: DROP, expected_reply: none}
      - packet: {dst_port: 9, expected_verdict: ACCEPT, expected_reply: tcp-reset}
      - packet: {from: firewall, protocol: udp, dst_port: 4, expected_verdict: REJECT, expected_reply: icmp-unreachable}
      - packet: {from: firewall, protocol: udp, dst_port: 9, expected_verdict: ACCEPT, expected_reply: icmp-unreachable}

  - name: a reject whose answer the output chain drops is silent
    rules: |
      table inet t {
        chain input { type filter hook input priority 0; reject; }
        chain output { type filter hook output priority 0; policy drop; }
      }
    steps:
      - packet: {expected_verdict: REJECT, expected_reply: none}

  - name: fragments
    topology:
      interfaces:
        big: {addresses: [10.0.1.2/24, "fd00:1::2/64"], mtu: 9000}
        small: {addresses: [10.0.2.1/24, "fd00:2::1/64"], mtu: 1300}
      hosts:
        a: {interface: big, addresses: [10.0.1.1/24, "fd00:1::1/64"]}
        b: {interface: small, addresses: [10.0.2.2/24, "fd00:2::2/64"]}
    rules: |
      table inet t {
        chain output { type filter hook output priority 0; policy drop; udp dport 80 accept; }
        chain forward { type filter hook forward priority 0; udp dport 81 drop; }
      }
    steps:
      - packet: {from: a, protocol: udp, dst_ip: 10.0.2.2, payload_size: 20000, expected_verdict: ACCEPT,
                 expected_arrival: {host: b, dst_port: 80}}
      - packet: {from: a, protocol: udp, dst_ip: 10.0.2.2, payload_size: 4000, dont_fragment: true,
                 expected_verdict: LOST}
      - packet: {from: a, protocol: udp, dst_ip: "fd00:2::2", payload_size: 4000, expected_verdict: LOST}
      - packet: {from: b, protocol: udp, dst_ip: ["fd00:1::1", 10.0.1.1], payload_size: 4000, count: 3,
                 expected_verdict: ACCEPT, expected_arrival: {host: a, dst_port: 80}}
      - packet: {from: b, protocol: udp, dst_ip: ["fd00:2::1", 10.0.2.1], payload_size: 65000,
                 expected_verdict: ACCEPT, expected_arrival: {host: firewall, dst_port: 80}}
      - packet: {from: b, protocol: udp, dst_ip: ["fd00:1::1", 10.0.1.1], dst_port: 81, payload_size: 4000,
                 expected_verdict: DROP}
      - packet: {from: firewall, protocol: udp, dst_ip: ["fd00:2::2", 10.0.2.2], payload_size: 4000, count: 3,
                 expected_verdict: ACCEPT, expected_arrival: {host: b, dst_port: 80}}
      - packet: {from: firewall, protocol: udp, dst_ip: ["fd00:2::2", 10.0.2.2], payload_size: 4000,
                 dont_fragment: true, expected_verdict: LOST}
      - load: {rules: "add rule inet t forward ct state new counter"}
      - packet: {from: b, protocol: udp, dst_ip: ["fd00:1::1", 10.0.1.1], payload_size: 4000, count: 40,
                 expected_verdict: ACCEPT}

  - name: broadcast, multicast and loopback
    rules: |
      table inet t {
        chain input { type filter hook input priority 0; policy drop; udp dport 67 accept; iif lo tcp dport 5432 accept; }
        chain post { type filter hook postrouting priority 0; udp dport 137 drop; }
      }
    steps:
      - packet: {protocol: udp, src_ip: 0.0.0.0, dst_ip: 255.255.255.255, dst_port: 67, expected_verdict: ACCEPT}
      - packet: {protocol: udp, dst_ip: [10.0.0.255, 224.0.0.1, "ff02::1"], dst_port: 67, expected_verdict: ACCEPT}
      - packet: {protocol: udp, dst_ip: [10.0.0.255, 224.0.0.1, "ff02::1"], dst_port: 68, expected_verdict: DROP}
      - packet: {from: firewall, protocol: udp, dst_ip: [10.0.0.255, 255.255.255.255, 224.0.0.251, "ff02::fb"],
                 dst_port: 68, expected_verdict: ACCEPT}
      - packet: {from: firewall, protocol: udp, dst_ip: 10.0.0.255, dst_port: 137, expected_verdict: DROP}
      - packet: {from: firewall, dst_ip: [127.0.0.1, 10.0.0.2, "::1"], dst_port: 5432, expected_rule: iif lo}
      - packet: {from: firewall, dst_ip: [127.0.0.1, "::1"], dst_port: 5433, expected_verdict: DROP}

  - name: what the kernel discards is lost
    topology: gateway
    rules: "table inet t { chain pre { type filter hook prerouting priority 0; }; }"
    steps:
      - packet: {dst_ip: [192.0.2.1, "2001:db8::1"], expected_verdict: LOST}
      - packet: {dst_ip: [10.0.2.2, "fd00:2::2"], ttl: 1, expected_verdict: LOST}
      - packet: {src_ip: 127.0.0.1, expected_verdict: LOST}
      - packet: {vlan: 10, expected_verdict: LOST}
      - packet: {from: firewall, dst_ip: 192.0.2.1, expected_verdict: LOST}
      - packet: {dst_ip: [10.0.2.2, 10.0.2.99, "fd00:2::99"], expected_verdict: ACCEPT}

  - name: chains at the very first and last priorities, and at egress
    rules: |
      table netdev n {
        chain first { type filter hook ingress device "veth-nse" priority -2147483648; vlan id 7 drop; tcp dport 1 drop; }
        chain last { type filter hook egress device "veth-nse" priority 2147483647; tcp dport 2 drop; }
      }
      table inet t {
        chain first { type filter hook output priority -2147483648; tcp dport 3 drop; }
        chain last { type filter hook input priority 2147483647; tcp dport 4 drop; }
      }
    steps:
      - packet: {dst_port: [1, 4], expected_verdict: DROP}
      - packet: {vlan: 7, expected_rule: vlan id 7}
      - packet: {from: firewall, dst_port: [2, 3], expected_verdict: DROP}
      - packet: {dst_port: 5, expected_verdict: ACCEPT}
      - packet: {from: firewall, dst_port: 5, expected_verdict: ACCEPT}

  - name: rules that rewrite the fields by which packets are followed
    topology: gateway
    rules: |
      table inet t {
        chain pre { type filter hook prerouting priority 0; ip id set 0; ip6 flowlabel set 0; }
        chain forward { type filter hook forward priority 0; policy drop; tcp dport 1-50 accept; }
      }
    steps:
      - packet: {dst_ip: [10.0.2.2, "fd00:2::2"], dst_port: "1-50", expected_verdict: ACCEPT}
      - packet: {dst_ip: [10.0.2.2, "fd00:2::2"], dst_port: "51-99", expected_verdict: DROP}

  - name: a filter rule decides before a NAT rule, and that before a policy
    topology: gateway
    rules: |
      table ip t {
        chain forward { type filter hook forward priority 0; tcp dport 80 accept; }
        chain post { type nat hook postrouting priority 100; meta l4proto tcp masquerade; }
      }
    steps:
      - packet: {dst_port: 80, expected_rule: tcp  dport 80, expected_arrival: {src_ip: [10.0.2.1, 10.0.2.9]}}
      - packet: {dst_port: 81, expected_rule: masquerade}
      - packet: {protocol: udp, expected_rule: policy accept, expected_chain: forward,
                 expected_arrival: {src_ip: 10.0.1.1}}

  - name: the presets take other addresses
    topology: Gateway
    network: {host_v4: 192.168.1.9/24, router_host_v4: 192.168.1.1/24, server_v6: "fd00:2::99/64"}
    rules: |
      table inet t {
        chain forward { type filter hook forward priority 0; policy drop; ip saddr 192.168.1.9 accept; ip6 daddr fd00:2::99 accept; }
      }
    packets:
      - {}
      - {src_ip: "fd00:1::1", expected_arrival: {host: server}}
      - {src_ip: 10.0.2.2, expected_verdict: DROP}

  - name: interface settings
    topology:
      interfaces:
        eth0.5: {addresses: [192.0.2.1/24], devgroup: 2, mac: "02:00:5e:00:53:aa"}
        wg0: {addresses: [10.8.0.1/24], type: tunnel}
        spare: {}
      hosts:
        near: {interface: eth0.5, addresses: [192.0.2.2/24], mac: "02:00:5e:00:53:bb"}
        peer: {interface: wg0, addresses: [10.8.0.2/24]}
      routes: [{to: 198.51.100.7, dev: wg0}, {to: default, via: 192.0.2.2, table: 7}]
      sysctl: {net.ipv4.conf.eth0.5.rp_filter: 1, net.ipv6.conf.all.disable_ipv6: 1}
    rules: |
      table inet t {
        chain input {
          type filter hook input priority 0; policy drop;
          iifgroup 2 ether daddr 02:00:5e:00:53:aa ether saddr 02:00:5e:00:53:bb accept
          meta iiftype 65534 udp dport 53 accept
          iif "spare" accept
        }
      }
    steps:
      - packet: {from: near, expected_rule: iifgroup 2}
      - packet: {from: near, src_ip: 198.51.100.7, expected_verdict: LOST}
      - packet: {from: peer, expected_verdict: DROP}
      - packet: {from: peer, protocol: udp, dst_port: 53, count: 700, expected_rule: iiftype}
      - packet: {from: near, dst_ip: 198.51.100.7, expected_arrival: {host: peer}}
      - packet: {from: near, dst_ip: 198.51.100.8, expected_verdict: LOST}

  - name: owners by name and number
    users: {debian-tor: 107, www-data: 1234}
    rules: |
      table inet t {
        chain output {
          type filter hook output priority 0; policy drop;
          meta skuid "debian-tor" accept
          meta skgid "www-data" accept
          meta skuid 0 udp dport 123 accept
        }
      }
    steps:
      - packet: {from: firewall, user: debian-tor, expected_verdict: ACCEPT}
      - packet: {from: firewall, user: 107, expected_verdict: ACCEPT}
      - packet: {from: firewall, user: 1000, group: 1234, expected_rule: skgid}
      - packet: {from: firewall, user: nobody, protocol: udp, dst_port: 123, expected_verdict: DROP}
      - packet: {from: firewall, protocol: udp, dst_port: 123, expected_verdict: ACCEPT}
      - packet: {from: firewall, user: 1000, group: root, expected_verdict: DROP}
      - connect: {from: firewall, user: debian-tor, expected_result: connected}
      - connect: {from: firewall, user: 1000, expected_result: blocked}
      - run: {from: firewall, user: debian-tor, command: [id], expected_output: "uid=107(debian-tor)"}

  - name: dumps, loaded in order
    users: {debian-tor: 107}
    rules:
      - |
        create office hash:net
        add office 203.0.113.0/24
      - |
        *filter
        :INPUT DROP [0:0]
        -A INPUT -m set --match-set office src -j ACCEPT
        -A INPUT -p tcp --dport 113 -j REJECT --reject-with tcp-reset
        -A INPUT -s 192.0.2.1,192.0.2.2 -j ACCEPT
        -A OUTPUT -m owner --uid-owner debian-tor -j DROP
        COMMIT
      - format: ip6tables
        text: |
          *filter
          -A INPUT -p udp -j DROP
          COMMIT
    steps:
      - packet: {src_ip: 203.0.113.5, expected_rule: "--match-set office"}
      - packet: {dst_port: 113, expected_verdict: REJECT, expected_reply: tcp-reset}
      - packet: {src_ip: [192.0.2.1, 192.0.2.2], expected_rule: "192.0.2.1,192.0.2.2"}
      - packet: {expected_verdict: DROP, expected_chain: INPUT, expected_rule: policy drop}
      - packet: {from: firewall, user: debian-tor, expected_verdict: DROP}
      - packet: {<<: *v6, protocol: udp, expected_verdict: DROP}
      - packet: {<<: *v6, expected_verdict: ACCEPT}

  - name: a table that its daemon owns stays loaded
    rules: "table inet t { flags owner; chain input { type filter hook input priority 0; policy drop; }; }"
    steps:
      - packet: {count: 2000, expected_verdict: DROP}
