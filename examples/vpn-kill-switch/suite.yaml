# The programs are real: this suite needs curl and dig.
rules_file: kill-switch.nft
topology:
  interfaces:
    wlan0: {addresses: [192.168.1.10/24, "2001:db8:1::10/64"]}
    wg0: {type: tunnel, mtu: 1420, addresses: [10.8.0.2/24]}
  hosts:
    router: {interface: wlan0, addresses: [192.168.1.1/24, "2001:db8:1::1/64"]}
    vpn: {interface: wg0, addresses: [10.8.0.1/24]}
  routes:
    - {to: default, via: 192.168.1.1}
    - {to: default, via: "2001:db8:1::1"}
    - {to: 198.51.100.7, via: 192.168.1.1}
    # The tunnel carries IPv4 alone. Its two halves outrank the default route while it is up.
    - {to: 0.0.0.0/1, dev: wg0}
    - {to: 128.0.0.0/1, dev: wg0}

tests:
  - name: traffic takes the tunnel, and the tunnel reaches its server
    steps:
      - connect: {from: firewall, dst_ip: 10.8.0.1, dst_port: 443, expected_result: connected}
      - packet: {from: firewall, dst_ip: 203.0.113.80, expected_verdict: ACCEPT, expected_arrival: {host: vpn}}
      - packet:
          from: firewall
          protocol: udp
          dst_ip: 198.51.100.7
          dst_port: 51820
          expected_verdict: ACCEPT
          expected_arrival: {host: router}

  - name: IPv6 and DNS do not go around the tunnel
    steps:
      - no_leak:
          interface: wlan0
          during:
            - run: {from: firewall, command: [curl, -q, --max-time, 2, "http://[2001:db8:2::80]/"], expected_exit: 7}
            - run: {from: firewall, command: [dig, +tries=1, +timeout=2, "@192.168.1.1", example.org], expected_exit: 9}

  - name: nothing leaks when the tunnel dies
    steps:
      - no_leak:
          interface: wlan0
          during:
            - link: {interface: wg0, state: down}
            - run: {from: firewall, command: [curl, -q, --max-time, 2, "http://203.0.113.80/"], expected_exit: 7}
            - packet: {from: firewall, protocol: icmp, dst_ip: 203.0.113.80, expected_verdict: DROP}

  - name: a connection from before the switch is cut
    # Any stateful rule makes the kernel track that connection.
    rules: |
      table inet host {
        chain input { type filter hook input priority filter; ct state invalid drop; }
      }
    steps:
      - connect: {from: firewall, dst_ip: 192.168.1.1, dst_port: 443, keep: early, expected_result: connected}
      - load: {rules_file: kill-switch.nft}
      - no_leak:
          interface: wlan0
          during:
            - reuse: {connection: early, expected_result: refused}
