# Finds the programs that Sluice needs, and installs missing ones from Debian or conda-forge.
# Sourced by bin/sluice, bin/test and mvnw. Finding runs at every start, so it starts no JVM.
# shellcheck shell=bash

# Root's home is closed to the postgres user, who must be able to run what is installed here.
if [ "$EUID" = 0 ]; then
  TOOLS=${SLUICE_TOOLS:-/opt/sluice-tools}
else
  TOOLS=${SLUICE_TOOLS:-${XDG_DATA_HOME:-${HOME:-/tmp}/.local/share}/sluice/tools}
fi

say() { printf 'sluice: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# The real folder of a program on the PATH.
folder_of() {
  local program
  program=$(command -v "$1") && program=$(readlink -f "$program") && printf '%s' "${program%/*}"
}

# apt_install PACKAGE...
apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  have apt-get || return 1
  if [ "$EUID" != 0 ]; then
    have sudo || return 1
    as_root=(sudo "${as_root[@]}")
  fi
  say "trying apt-get install $*"
  "${as_root[@]}" apt-get -qq update >&2 || true # one unreachable list need not stop the rest
  "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=120 install -y --no-install-recommends "$@" >&2
}

# conda_install FOLDER PACKAGE [OPTION...]
conda_install() {
  local conda
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    say "trying $conda create $2 in $TOOLS/$1"
    "$conda" create -q -y -p "$TOOLS/$1" --override-channels -c conda-forge "${@:2}" >&2
    return
  done
  return 1
}

# provide FINDER DEBIAN_PACKAGES FOLDER CONDA_PACKAGE: installs until FINDER succeeds.
# Anyone but root tries conda-forge first, which needs no sudo.
# shellcheck disable=SC2086
provide() {
  "$1" && return
  if [ "$EUID" = 0 ]; then
    apt_install $2 || conda_install "$3" "$4"
  else
    conda_install "$3" "$4" || apt_install $2
  fi && "$1"
}

is_jdk() { [ -x "$1/bin/javac" ] && grep -qs '^JAVA_VERSION="25[."]' "$1/release"; }

find_jdk() {
  local home
  is_jdk "${JAVA_HOME:-}" && return
  for home in "$(folder_of javac)/.." /usr/lib/jvm/* /usr/lib64/jvm/* /opt/java/* \
    {,"${HOME:-}"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "$TOOLS/jdk/lib/jvm"; do
    is_jdk "$home" && JAVA_HOME=$home && return
  done
  return 1
}

# Exports JAVA_HOME.
need_jdk() {
  provide find_jdk openjdk-25-jdk-headless jdk openjdk=25 ||
    fail "no JDK 25 was found. Install one (Temurin 25 or OpenJDK 25) and set JAVA_HOME to its folder."
  export JAVA_HOME
}

find_postgres() {
  local folder found=
  if [ -n "${PG_BIN:-}" ]; then
    [ -x "$PG_BIN/initdb" ] || fail "PG_BIN is $PG_BIN, which holds no initdb."
    return
  fi
  # The last match wins: the PATH, else the newest version.
  for folder in "$TOOLS/postgres/bin" /opt/homebrew/opt/postgresql*/bin /usr/pgsql-*/bin \
    /usr/lib/postgresql/[1-9][0-9]/bin "$(folder_of initdb)"; do
    if [ -x "$folder/initdb" ]; then found=$folder; fi
  done
  [ -n "$found" ] && PATH=$found:$PATH
}

# Puts the Postgres programs on the PATH, unless PG_BIN names their folder.
need_postgres() {
  provide find_postgres postgresql postgres postgresql ||
    fail "the Postgres server programs were not found. Install PostgreSQL 14 or later" \
      "(apt install postgresql, brew install postgresql) and set PG_BIN to the folder that holds initdb."
  # Postgres refuses to run as root. Debian's package makes this user, conda-forge's does not.
  if [ "$EUID" = 0 ] && ! id postgres >/dev/null 2>&1; then useradd --system postgres; fi
}

# find_program VARIABLE FOLDER PROGRAM: exports the program's path as VARIABLE.
find_program() {
  local path
  for path in "${!1:-}" "$(command -v "$3")" "$TOOLS/$2/bin/$3" "$TOOLS/$2-x86/emulated"; do
    [ -x "$path" ] && export "$1=$path" && return
  done
  return 1
}

# install_emulated FOLDER PACKAGE PROGRAM: the x86 build under QEMU, where conda-forge has no other.
install_emulated() {
  local folder=$TOOLS/$1-x86
  [ "$(uname -m)" != x86_64 ] && apt_install qemu-user-static libc6-amd64-cross || return 1
  CONDA_OVERRIDE_GLIBC=2.36 conda_install "$1-x86" "$2" --platform linux-64 || return 1
  # The default emulated processor lacks AVX.
  printf '#!/usr/bin/env bash\nexec qemu-x86_64-static -cpu max -L /usr/x86_64-linux-gnu %q "$@"\n' \
    "$folder/bin/$3" >"$folder/emulated"
  chmod +x "$folder/emulated"
}

# provide_from_conda VARIABLE FOLDER PACKAGE PROGRAM: for what Debian has no package of.
provide_from_conda() {
  find_program "$1" "$2" "$4" && return
  { conda_install "$2" "$3" || install_emulated "$2" "$3" "$4"; } && find_program "$1" "$2" "$4"
}

# Exports HELM.
need_helm() {
  provide_from_conda HELM helm kubernetes-helm=4.2 helm ||
    fail "Helm was not found. Install Helm or micromamba, or set HELM to the program."
}

find_node() {
  if [ -x "$TOOLS/node/bin/npm" ]; then PATH=$TOOLS/node/bin:$PATH; fi
  have node && have npm
}

# Puts node and npm on the PATH.
need_node() {
  provide find_node "nodejs npm" node nodejs=24 || fail "Node.js was not found. Install Node.js 24 with npm."
}

find_chromium() { find_program CHROMIUM chromium chromium || find_program CHROMIUM chromium google-chrome; }

# Exports CHROMIUM, the browser that the console is tested in.
need_chromium() {
  find_chromium || { apt_install chromium fonts-dejavu-core && find_chromium; } ||
    fail "Chromium was not found. Install it, or set CHROMIUM to the program."
}

# Exports MONGOD, the server program.
need_mongodb() {
  provide_from_conda MONGOD mongodb mongodb=8.0 mongod ||
    fail "MongoDB was not found. Start Docker, install micromamba, or set MONGOD to a mongod of version 6.0 or later."
}
