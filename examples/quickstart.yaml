tests:
  - name: web is open, ssh is not
    rules: |
      table inet filter {
        chain input {
          type filter hook input priority 0; policy drop;
          tcp dport 80 accept
        }
      }
    packets:
      - {dst_port: 80, expected_verdict: ACCEPT}
      - {dst_port: 22, expected_verdict: DROP}
