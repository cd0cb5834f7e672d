# Situations in which a test tool easily reports the wrong thing.
x-ssh: &ssh "table inet t { chain c { type filter hook input priority 0; tcp dport 22 drop; }; }"

tests:
  - name: names with dashes, dots and slashes
    rules: "table inet my-table.v2 { chain in/put-1 { type filter hook input priority 0; tcp dport 22 drop; }; }"
    steps:
      - packet: {dst_port: 22, expected_verdict: DROP, expected_chain: inet my-table.v2 in/put-1}

  - name: a chain whose name holds a quote
    rules: {format: iptables, text: "*filter\n:it's - [0:0]\n-A INPUT -j it's\n-A it's -p tcp -j DROP\nCOMMIT"}
    steps:
      - packet: {expected_verdict: DROP, expected_chain: "it's"}

  - name: a dropped reply is not the verdict of its request
    topology: gateway
    rules: |
      table inet t {
        chain forward { type filter hook forward priority 0; policy drop; iifname "vrh-0" udp dport 53 accept; }
      }
    steps:
      - packet: {protocol: udp, dst_port: 53, count: 2, expected_verdict: ACCEPT, expected_reply: none}
      - packet: {protocol: udp, dst_port: 54, expected_verdict: DROP}

  - name: neighbour discovery between an echo's addresses is not the echo
    rules: "table inet t { chain c { type filter hook input priority 0; icmpv6 type echo-request drop; }; }"
    steps:
      - connect: {dst_ip: "fd00::2", expected_result: connected}
      - packet: {protocol: icmpv6, count: 20, expected_verdict: DROP}
      - connect: {protocol: icmp, dst_ip: "fd00::2", expected_result: blocked}

  - name: rules that are loaded twice give one verdict
    rules: [*ssh, *ssh]
    packets:
      - {dst_port: 22, expected_verdict: DROP}
      - {dst_port: 80}
      - {dst_port: 80}

  - name: ICMP ignores ports
    rules: *ssh
    packets:
      - {protocol: icmp, dst_port: 22}

  - name: a source from another preset's subnet still comes in
    rules: *ssh
    packets:
      - {src_ip: 10.0.2.2, dst_port: 22, expected_verdict: DROP, expected_chain: c}

  - name: an argument stays whole
    steps:
      - run: {command: [printf, "<%s>", "a b", "'c'"], expected_output: "<a b><'c'>"}

  - name: the largest frame is followed and captured
    topology:
      interfaces: {wan: {addresses: [10.0.0.1/24], mtu: 65535}}
      hosts: {peer: {interface: wan, addresses: [10.0.0.2/24]}}
    rules: *ssh
    steps:
      - no_leak:
          interface: wan
          filter: less 65548
          during:
            - packet: {from: firewall, protocol: udp, payload_size: 65507, dont_fragment: true,
                       expected_arrival: {host: peer}}
