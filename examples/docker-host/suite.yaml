rules_file: rules.v4
topology:
  interfaces:
    eth0: {addresses: [203.0.113.10/24]}
    docker0: {addresses: [172.17.0.1/16]}
  hosts:
    internet: {interface: eth0, addresses: [203.0.113.1/24]}
    backup: {interface: eth0, addresses: [203.0.113.50/24]}
    web: {interface: docker0, addresses: [172.17.0.2/16]}
    database: {interface: docker0, addresses: [172.17.0.3/16]}
  routes: [{to: default, via: 203.0.113.1}]

tests:
  # A published port is forwarded, so INPUT never sees it.
  - name: the web server is public, though INPUT allows only ssh
    steps:
      - connect:
          from: internet
          dst_ip: 203.0.113.10
          dst_port: 80
          expected_result: connected
          expected_arrival: {host: web, dst_port: 8080}
      - packet:
          from: internet
          dst_ip: 203.0.113.10
          dst_port: "1-1024"
          except_ports: [22, 80]
          expected_verdict: DROP
          expected_chain: INPUT

  - name: DOCKER-USER keeps the database to the backup host
    steps:
      - connect: {from: backup, dst_ip: 203.0.113.10, dst_port: 5432, expected_result: connected}
      - connect:
          from: internet
          dst_ip: 203.0.113.10
          dst_port: 5432
          expected_result: blocked
          expected_chain: DOCKER-USER
      - packet: {from: internet, dst_ip: 172.17.0.3, dst_port: 5432, expected_verdict: DROP}

  - name: containers go out under the host's address
    steps:
      - connect:
          from: web
          dst_ip: 203.0.113.1
          dst_port: 443
          expected_result: connected
          expected_arrival: {host: internet, src_ip: 203.0.113.10}
