# shellcheck shell=sh
# Sourced. Uses no other program, because every start of sandwall pays for it.

# Whether the folder holds a JDK of version 25 or newer.
is_suitable_jdk() {
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
  while IFS='=' read -r jdk_key jdk_version; do
    if [ "$jdk_key" = JAVA_VERSION ]; then
      jdk_version=${jdk_version#\"}
      [ "${jdk_version%%[!0-9]*}" -ge 25 ]
      return
    fi
  done <"$1/release"
  return 1
}

# Sets $jdk, or fails.
find_jdk() {
  for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/* /usr/lib64/jvm/* /opt/java/* /opt/jdk* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    is_suitable_jdk "$jdk" && return
  done
  jdk=$(command -v javac) && jdk=$(readlink -f "$jdk") && jdk=${jdk%/bin/javac} &&
    is_suitable_jdk "$jdk"
}

require_jdk() {
  find_jdk && return
  echo "sandwall: JDK 25 or newer is needed. Install your distribution's (openjdk-25-jdk-headless)" \
    "or Temurin 25 from https://adoptium.net, and set JAVA_HOME if it is not under /usr/lib/jvm." >&2
  exit 3
}
