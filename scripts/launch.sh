# shellcheck shell=sh
# Sourced, with $jdk set: starts the JVM as each command needs it.

INTERRUPTED="interrupted, so the run is incomplete"

# Whether this process has CAP_SYS_ADMIN and CAP_NET_ADMIN.
is_privileged() {
  while read -r status_key status_value; do
    if [ "$status_key" = CapEff: ]; then
      [ $((0x$status_value & 0x201000)) -eq $((0x201000)) ]
      return
    fi
  done </proc/self/status
  return 1
}

# Sets $isolate to the options of unshare that give an empty network namespace. A JVM has threads,
# so it cannot enter a user namespace itself.
choose_isolation() {
  isolate=--net
  is_privileged && return
  isolate="--map-root-user --net"
  # Subordinate ids let tests send as other users.
  if [ -s /etc/subuid ] && unshare --map-root-user --map-auto true 2>/dev/null; then
    isolate="--map-auto $isolate"
  fi
}

# fail CODE WORD...
fail() {
  code=$1
  shift
  echo "sandwall: $*" >&2
  exit "$code"
}

# supervise COMMAND...: runs it, passes a signal on to it, and sets $status. It dies with this shell.
supervise() {
  # A shell handles signals only while its command is in the background. There the command would
  # lose its input, and ignore SIGINT.
  [ -e /proc/self/fd/0 ] || exec </dev/null
  { setpriv --pdeathsig KILL env --default-signal=INT,QUIT "$@" <&9 9<&- & } 9<&0
  child=$!
  trap 'interrupt HUP 129' HUP
  trap 'interrupt INT 130' INT
  trap 'interrupt TERM 143' TERM
  status=0
  wait "$child" 2>/dev/null || status=$?
}

# interrupt SIGNAL CODE: ends the command, and then dies by the signal, so that a caller's loop stops.
interrupt() {
  trap - HUP INT TERM
  kill "$child" 2>/dev/null || true
  wait "$child" 2>/dev/null || true
  echo "sandwall: $INTERRUPTED" >&2
  kill -s "$1" $$
  exit "$2"
}

# launch BUILD_FOLDER JVM_OPTION ARGUMENT...
launch() {
  libraries=$1/lib
  option=$2
  shift 2
  command=${1:-}
  # NSE has one code for every failure.
  [ "$command" = nse-runner ] && unmeasured=1 || unmeasured=3
  # With fewer the JVM itself fails, and cannot say why.
  # shellcheck disable=SC3045
  case $(ulimit -Hn) in ? | [1-5]?) fail "$unmeasured" 'too few open files: raise "ulimit -n"' ;; esac
  # File names are then UTF-8 whatever the caller's locale, and libraries speak English.
  export LC_ALL=C.UTF-8
  set -- "$option" -XX:+UseSerialGC -Xms64m -Xmn32m -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
    -Xlog:disable -XX:+DisplayVMOutputToStderr \
    --enable-native-access=ALL-UNNAMED -cp "$libraries/*" dev.sandwall.cli.Main "$@"
  [ -t 1 ] && [ "${TERM:-dumb}" != dumb ] && set -- -Dsandwall.terminal=true "$@"
  case $command in
  ruby | serve) exec "${jdk:?}/bin/java" "$@" ;;
  esac

  choose_isolation
  # shellcheck disable=SC2086
  [ "$command" = shell ] && exec unshare $isolate "$jdk/bin/java" "$@"

  # Main adds 100 to its exit code. Any other code is a crash, which must never read as a result.
  set -- "$jdk/bin/java" -XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash \
    -Dsandwall.exitOffset=100 "$@"
  # shellcheck disable=SC2086
  supervise unshare $isolate "$@"
  case $status in
  10[0-3]) exit $((status - 100)) ;;
  129 | 130 | 143) fail "$status" "$INTERRUPTED" ;;
  137) fail "$status" "killed, perhaps for lack of memory, so the run is incomplete" ;;
  126 | 127) fail "$unmeasured" "cannot start: install util-linux and coreutils" ;;
  esac

  # shellcheck disable=SC2086
  if unshare $isolate true 2>/dev/null; then
    fail "$unmeasured" "crashed, so there is no result; if a ruleset was loading, libnftables" \
      "ran out of memory or open files, or has a fault with it: try \"nft --check -f FILE\""
  fi
  # Without namespaces only the commands that touch no network can answer.
  case $command in '' | -* | help | doctor | schema)
    status=0
    "$@" || status=$?
    exit $((status >= 100 ? status - 100 : 3))
    ;;
  esac
  fail "$unmeasured" "cannot make a network namespace; \"sandwall doctor\" names the remedy"
}
