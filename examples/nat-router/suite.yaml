rules_file: nftables.conf
topology:
  interfaces:
    wan: {addresses: [203.0.113.2/24]}
    lan: {addresses: [192.168.1.1/24]}
  hosts:
    internet: {interface: wan, addresses: [203.0.113.1/24]}
    laptop: {interface: lan, addresses: [192.168.1.20/24]}
    web: {interface: lan, addresses: [192.168.1.80/24]}
  routes: [{to: default, via: 203.0.113.1}]

tests:
  - name: the LAN goes out under the public address
    steps:
      - connect:
          from: laptop
          dst_ip: 203.0.113.1
          dst_port: 443
          expected_result: connected
          expected_arrival: {host: internet, src_ip: 203.0.113.2}

  - name: port 443 is forwarded to the web server, which sees the visitor's address
    steps:
      - connect:
          from: internet
          dst_ip: 203.0.113.2
          dst_port: 443
          expected_result: connected
          expected_arrival: {host: web, src_ip: 203.0.113.1, dst_port: 8443}

  - name: ssh and DNS serve the LAN alone
    steps:
      - connect: {from: laptop, dst_ip: 192.168.1.1, dst_port: 22, expected_result: connected}
      - connect: {from: internet, dst_ip: 203.0.113.2, dst_port: 22, expected_result: blocked}
      - packet: {from: laptop, protocol: udp, dst_ip: 192.168.1.1, dst_port: 53, expected_verdict: ACCEPT}
      - packet: {from: internet, protocol: udp, dst_ip: 203.0.113.2, dst_port: 53, expected_verdict: DROP}

  # NAT alone would not stop a neighbour on the provider's network who routes to the LAN.
  - name: private addresses cannot be reached from outside
    steps:
      - packet:
          from: internet
          dst_ip: [192.168.1.20, 192.168.1.80]
          dst_port: [22, 443, 8443]
          expected_verdict: DROP
          expected_chain: forward

  - name: a forged source does not leave the LAN
    steps:
      - packet: {from: laptop, src_ip: 198.51.100.7, dst_ip: 203.0.113.1, expected_verdict: DROP}
