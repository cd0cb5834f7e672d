# Real sockets and real programs.
x-both: &both
  interfaces:
    wan: {addresses: [192.0.2.1/24, "2001:db8::1/64"]}
    lan: {addresses: [10.0.0.1/24, "fd00::1/64"]}
  hosts:
    internet: {interface: wan, addresses: [192.0.2.2/24, "2001:db8::2/64"]}
    server: {interface: lan, addresses: [10.0.0.2/24, 10.0.0.12/24, "fd00::2/64"]}
    laptop: {interface: lan, addresses: [10.0.0.3/24, "fd00::3/64"]}

x-vpn: &vpn
  interfaces:
    wan: {addresses: [192.0.2.1/24, "2001:db8::1/64"]}
    wg0: {addresses: [10.8.0.1/24, "fd08::1/64"], type: tunnel, mtu: 1420}
  hosts:
    internet: {interface: wan, addresses: [192.0.2.2/24, "2001:db8::2/64"]}
    peer: {interface: wg0, addresses: [10.8.0.2/24, 198.51.100.1/32, "fd08::2/64"]}
  routes: [{to: default, dev: wg0}, {to: default, via: 192.0.2.2}]

topology: *both
rules: "table inet open { chain forward { type filter hook forward priority 0; ct state new counter; }; }"

tests:
  - name: every protocol connects in both families
    steps:
      - connect: {from: internet, dst_ip: 10.0.0.2, expected_result: connected}
      - connect: {from: internet, dst_ip: "fd00::2", expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_ip: 10.0.0.12, expected_result: connected,
                  expected_arrival: {host: server, dst_ip: 10.0.0.12}}
      - connect: {from: laptop, protocol: udp, dst_ip: "2001:db8::2", expected_result: connected}
      - connect: {from: laptop, protocol: icmp, dst_ip: 192.0.2.2, expected_result: connected}
      - connect: {from: firewall, protocol: icmpv6, dst_ip: "fd00::3", expected_result: connected}
      - connect: {from: firewall, dst_ip: 127.0.0.1, expected_result: connected}
      - connect: {from: firewall, protocol: icmp, dst_ip: 127.0.0.1, expected_result: connected}
      - connect: {from: server, src_ip: 10.0.0.12, src_port: 20, dst_ip: 192.0.2.2, expected_result: connected,
                  expected_arrival: {src_ip: 10.0.0.12, src_port: 20}}

  - name: large payloads
    steps:
      - connect: {from: internet, dst_ip: 10.0.0.2, payload_size: 2000000, expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_ip: 10.0.0.2, payload_size: 30000, expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_ip: "fd00::2", payload_size: 30000, expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_ip: "2001:db8::1", payload_size: 3000, expected_result: connected}
      - connect: {from: internet, protocol: icmp, dst_ip: "fd00::2", payload_size: 3000, expected_result: connected}

  - name: neighbours on a switch need no firewall
    rules: "table inet t { chain forward { type filter hook forward priority 0; policy drop; }; }"
    steps:
      - connect: {from: laptop, dst_ip: 10.0.0.2, expected_result: connected, expected_arrival: {host: server}}
      - connect: {from: laptop, protocol: udp, dst_ip: "fd00::2", expected_result: connected}
      - connect: {from: laptop, dst_ip: 192.0.2.2, expected_result: blocked}

  - name: each result
    rules: |
      table inet t {
        chain forward {
          type filter hook forward priority 0;
          th dport 1 reject
          tcp dport 2 reject with tcp reset
          th dport 3 drop
          th sport 4 drop
          icmp type echo-reply drop
          icmpv6 type echo-request drop
        }
        chain output { type filter hook output priority 0; th dport 5 drop; th dport 6 reject; }
      }
    steps:
      - connect: {from: internet, dst_ip: 10.0.0.2, dst_port: 1, expected_result: refused, expected_rule: dport 1}
      - connect: {from: internet, protocol: udp, dst_ip: "fd00::2", dst_port: 1, expected_result: refused}
      - connect: {from: internet, dst_ip: 10.0.0.2, dst_port: 2, expected_result: refused}
      - connect: {from: internet, dst_ip: 10.0.0.2, dst_port: 3, expected_result: blocked, expected_chain: forward}
      - connect: {from: internet, protocol: udp, dst_ip: 10.0.0.2, dst_port: 3, expected_result: blocked}
      - connect: {from: internet, dst_ip: 10.0.0.2, dst_port: 4, expected_result: blocked, expected_rule: sport 4}
      - connect: {from: internet, protocol: udp, dst_ip: 10.0.0.2, dst_port: 4, expected_result: unanswered}
      - connect: {from: internet, protocol: icmp, dst_ip: 10.0.0.2, expected_result: unanswered}
      - connect: {from: internet, protocol: icmp, dst_ip: "fd00::2", expected_result: blocked}
      - connect: {from: firewall, protocol: udp, dst_ip: 10.0.0.2, dst_port: 5, expected_result: blocked}
      - connect: {from: firewall, dst_ip: 10.0.0.2, dst_port: 5, expected_result: blocked}
      - connect: {from: firewall, dst_ip: 10.0.0.2, dst_port: 6, expected_result: refused}
      - connect: {from: internet, dst_ip: 10.0.0.99, expected_result: unanswered}
      - connect: {from: firewall, dst_ip: 203.0.113.1, expected_result: unanswered}
      - connect: {from: internet, dst_ip: 203.0.113.1, expected_result: refused}

  - name: ARP can be blocked too, at each of its hooks
    steps:
      - connect: {from: internet, dst_ip: 192.0.2.1, expected_result: connected}
      - load: {rules: "table arp t { chain out { type filter hook output priority 0; policy drop; }; }"}
      - connect: {from: internet, dst_ip: 192.0.2.1, expected_result: blocked, expected_chain: out}
      - load: {rules: "flush ruleset; table arp t { chain in { type filter hook input priority -2147483648; policy drop; }; }"}
      - connect: {from: internet, dst_ip: 192.0.2.1, expected_result: blocked, expected_chain: in}
      - packet: {from: firewall, dst_ip: 192.0.2.2, expected_verdict: ACCEPT, expected_arrival: {host: internet}}

  # Each limit allows one attempt, so these also show that no second one was needed.
  - name: the listener starts wherever the traffic lands
    rules: |
      define web = 8443
      table ip t {
        map targets { type inet_service : ipv4_addr . inet_service; elements = { 2 : 10.0.0.3 . 4242 } }
        chain pre {
          type nat hook prerouting priority -100;
          tcp dport 1 limit rate 1/hour burst 1 packets dnat to 10.0.0.2:$web
          tcp dport 2 limit rate 1/hour burst 1 packets dnat ip to tcp dport map @targets
          tcp dport 3 redirect to :tcp sport
          udp dport 53 redirect to :5353
        }
        chain out { type nat hook output priority -100; tcp dport 80 redirect to :9040; }
      }
    steps:
      - connect: {from: internet, dst_port: 1, expected_result: connected, expected_arrival: {host: server, dst_port: 8443}}
      - connect: {from: internet, dst_port: 2, expected_result: connected, expected_arrival: {host: laptop, dst_port: 4242}}
      - connect: {from: internet, src_port: 777, dst_port: 3, expected_result: connected, expected_arrival: {dst_port: 777}}
      - load:
          rules: |
            *nat
            -A PREROUTING -p tcp --dport 4 -m limit --limit 1/hour --limit-burst 1 -j DNAT --to-destination 10.0.0.2:44
            COMMIT
      - connect: {from: internet, dst_port: 4, expected_result: connected, expected_arrival: {host: server, dst_port: 44}}
      - connect: {from: laptop, protocol: udp, dst_ip: 192.0.2.2, dst_port: 53, expected_result: connected,
                  expected_arrival: {host: firewall, dst_ip: 10.0.0.1, dst_port: 5353}}
      - connect: {from: firewall, dst_ip: 192.0.2.2, expected_result: connected,
                  expected_arrival: {host: firewall, dst_ip: 127.0.0.1, dst_port: 9040}}

  - name: a listener that waits between connections is met by nothing else
    rules: |
      table ip t {
        chain pre { type nat hook prerouting priority -100; th dport 1 meta l4proto { tcp, udp } dnat to 10.0.0.2:81; }
        chain forward { type filter hook forward priority 0; ip daddr 192.0.2.2 tcp dport 4000 drop; }
      }
    steps:
      - connect: {from: internet, dst_port: 1, expected_result: connected}
      - connect: {from: internet, dst_port: 1, expected_result: connected}
      - connect: {from: server, src_port: 81, dst_ip: 192.0.2.2, expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_port: 1, expected_result: connected}
      - connect: {from: internet, src_port: 4000, dst_port: 1, expected_result: blocked}
      - connect: {from: internet, dst_port: 1, expected_result: connected}
      - packet: {from: internet, dst_port: 1, expected_reply: tcp-reset}
      - connect: {from: internet, dst_port: 1, expected_result: connected}
      - run: {from: server, command: "ss -Htln | wc -l", expected_output: "0\n"}

  - name: a kept stream stalls under a drop and recovers without it
    steps:
      - connect: {from: laptop, dst_ip: 192.0.2.2, keep: ssh, expected_result: connected}
      - packet: {from: laptop, dst_ip: 192.0.2.2, expected_verdict: ACCEPT}
      - reuse: {connection: ssh, expected_result: connected}
      - load: {rules: "insert rule inet open forward drop"}
      - reuse: {connection: ssh, expected_result: blocked}
      - reuse: {connection: ssh, expected_result: blocked}
      - load: {rules: "flush chain inet open forward"}
      - reuse: {connection: ssh, expected_result: connected}
      - load: {rules: "insert rule inet open forward reject with tcp reset"}
      - reuse: {connection: ssh, expected_result: refused}

  - name: a smaller MTU works only while its errors get through
    topology: *vpn
    steps:
      - connect: {from: internet, dst_ip: 10.8.0.2, payload_size: 100000, expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_ip: "fd08::2", payload_size: 1440, expected_result: connected}
      - load: {rules: "table ip t { chain out { type filter hook output priority 0; icmp type destination-unreachable drop; }; }"}
      - connect: {from: internet, protocol: udp, dst_ip: 198.51.100.1, payload_size: 100, expected_result: connected}
      - connect: {from: internet, protocol: udp, dst_ip: 198.51.100.1, payload_size: 1440, expected_result: blocked,
                  expected_rule: destination-unreachable}

  - name: a tunnel dies and comes back
    topology: *vpn
    steps:
      - connect: {from: firewall, dst_ip: 198.51.100.1, expected_result: connected, expected_arrival: {host: peer}}
      - link: {interface: wg0, state: down}
      - packet: {from: peer, expected_verdict: LOST}
      - packet: {from: firewall, src_ip: 192.0.2.1, dst_ip: 198.51.100.1, expected_arrival: {host: internet}}
      - link: {interface: wg0, state: up}
      - connect: {from: firewall, dst_ip: 198.51.100.1, expected_result: connected, expected_arrival: {host: peer}}
      - connect: {from: peer, dst_ip: "fd08::1", expected_result: connected}
      - link: {interface: wg0, state: down}
      - link: {interface: wan, state: down}
      - packet: {from: internet, expected_verdict: LOST}
      - packet: {from: firewall, dst_ip: 127.0.0.1, expected_verdict: ACCEPT}
      - link: {interface: wan, state: up}
      - connect: {from: internet, dst_ip: "2001:db8::1", expected_result: connected}

  - name: a link with a switch behind it comes back too
    steps:
      - link: {interface: lan, state: down}
      - connect: {from: laptop, dst_ip: "fd00::2", expected_result: connected}
      - connect: {from: laptop, dst_ip: 10.0.0.1, expected_result: unanswered}
      - link: {interface: lan, state: up}
      - connect: {from: laptop, dst_ip: "fd00::1", expected_result: connected}

  - name: programs see their own host
    steps:
      - run: {from: server, command: [ip, -brief, address], expected_output: 10.0.0.12/24}
      - run: {from: server, command: [ls, /sys/class/net], expected_output: "eth0\nlo"}
      - run: {from: server, command: [cat, /etc/resolv.conf], expected_output: nameserver 10.0.0.1}
      - run: {from: firewall, command: [printf, "%s|", "a b", "$HOME"], expected_output: "a b|$HOME|"}
      - run: {from: firewall, command: "test -e connections.yaml && exit 7", expected_exit: [6, 7]}

  - name: a background server is ready when its step ends
    rules: "table inet t { chain forward { type filter hook forward priority 0; tcp dport 8081 reject with tcp reset; }; }"
    steps:
      - run: {from: server, background: true, command: [socat, "TCP-LISTEN:8080,fork", "EXEC:echo hello"]}
      - run: {from: server, background: true, command: [socat, -d, -d, "TCP-LISTEN:8081,fork", "EXEC:echo hello"],
              expected_output: listening on}
      - run: {from: internet, command: [socat, -u, "TCP:10.0.0.2:8080", "-"], expected_output: hello}
      - run: {from: laptop, command: [socat, -u, "TCP:10.0.0.2:8081", "-"], expected_output: hello}
      - run: {from: internet, command: [socat, -u, "TCP:10.0.0.2:8081", "-"], expected_exit: 1}
      - packet: {from: internet, dst_ip: 10.0.0.2, dst_port: 8080, expected_verdict: ACCEPT}

  - name: a program may change the rules
    steps:
      - packet: {from: internet, dst_ip: 10.0.0.2, expected_verdict: ACCEPT}
      - run: {from: firewall, command: "nft insert rule inet open forward tcp dport 80 reject && nft add table ip x
                && nft 'add chain ip x out { type filter hook output priority 0; }'
                && nft add rule ip x out udp dport 9 counter && echo > /dev/null | socat - UDP:10.0.0.2:9,shut-null"
             , expected_exit: [0, 1]}
      - packet: {from: internet, dst_ip: 10.0.0.2, expected_verdict: REJECT, expected_rule: tcp dport 80 reject}

  - name: a kill switch holds against real programs while the tunnel is down
    topology: *vpn
    rules: |
      table inet killswitch {
        chain output { type filter hook output priority 0; oifname { "lo", "wg0" } accept; reject; }
      }
    steps:
      - no_leak:
          interface: wan
          during:
            - connect: {from: firewall, dst_ip: 198.51.100.1, expected_result: connected}
            - link: {interface: wg0, state: down}
            - run: {from: firewall, command: [curl, -sS, "http://198.51.100.1/"], expected_exit: 7}
            - run: {from: firewall, command: [dig, +tries=1, +time=1, "@2001:db8::2", example.org], expected_exit: 9}

  - name: a connection passes through synproxy
    topology:
      <<: *both
      sysctl: {net.netfilter.nf_conntrack_tcp_loose: 0}
    rules: |
      table inet t {
        chain raw { type filter hook prerouting priority -300; iifname "wan" tcp flags syn / syn,ack notrack; }
        chain input {
          type filter hook input priority 0;
          iifname "wan" tcp dport 80 ct state invalid,untracked synproxy mss 1460 wscale 7 timestamp sack-perm
          ct state invalid drop
        }
      }
    steps:
      - connect: {from: internet, dst_port: 80, expected_result: connected}

  - name: a transparent proxy's listener takes a connection to another host
    rules: |
      table ip t {
        chain pre { type filter hook prerouting priority -150; iifname "lan" tcp dport 80 tproxy to :3129 meta mark set 1; }
      }
    steps:
      - run: {from: firewall, command: "ip rule add fwmark 1 table 100 && ip route add local default dev lo table 100"}
      - connect: {from: laptop, dst_ip: 192.0.2.2, expected_result: connected,
                  expected_arrival: {host: firewall, dst_ip: 192.0.2.2}}

  - name: a connection whose source port is translated
    rules: |
      table inet t {
        chain post { type nat hook postrouting priority 100; oifname "wan" masquerade fully-random; }
        chain forward { type filter hook forward priority 0; th sport 81 drop; }
      }
    steps:
      - connect: {from: laptop, protocol: udp, dst_ip: "2001:db8::2", expected_result: connected,
                  expected_arrival: {host: internet, src_ip: "2001:db8::1"}}
      - connect: {from: laptop, protocol: icmp, dst_ip: 192.0.2.2, expected_result: connected}
      - connect: {from: laptop, dst_ip: 192.0.2.2, dst_port: 81, expected_result: blocked}
