rules_file: nftables.conf
topology:
  interfaces:
    eth0: {addresses: [192.168.1.10/24, "fd00:1::10/64"]}
  hosts:
    router: {interface: eth0, addresses: [192.168.1.1/24, "fd00:1::1/64"]}
    colleague: {interface: eth0, addresses: [192.168.1.20/24, "fd00:1::20/64"]}
  routes:
    - {to: default, via: 192.168.1.1}
    - {to: default, via: "fd00:1::1"}

tests:
  - name: the office can log in, over IPv4 and IPv6
    steps:
      - connect: {from: colleague, dst_ip: 192.168.1.10, dst_port: 22, expected_result: connected}
      - connect: {from: colleague, dst_ip: "fd00:1::10", dst_port: 22, expected_result: connected}

  - name: the internet finds every low port closed
    steps:
      - packet:
          from: router
          src_ip: 203.0.113.9
          dst_port: "1-1024"
          except_ports: 113
          expected_verdict: DROP

  - name: ident is refused at once
    steps:
      - packet: {from: router, dst_port: 113, expected_verdict: REJECT, expected_reply: tcp-reset}

  - name: answers to its own connections come back
    steps:
      - connect: {from: firewall, dst_ip: 192.168.1.20, dst_port: 443, expected_result: connected}

  - name: a ping flood is cut to five
    steps:
      - packet: {from: colleague, protocol: icmp, count: 20, expected_accepted: 5}
