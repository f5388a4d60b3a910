#!/usr/bin/env bash
# Maven on JDK 25: the installed one if it is 3.8 or later, else a private copy from Apache.
set -euo pipefail
self=$(readlink -f "$0")
# shellcheck source=bin/toolchain.sh
. "${self%/*}/bin/toolchain.sh"

VERSION=3.9.11
SHA512=bcfe4fe305c962ace56ac7b5fc7a08b87d5abd8b7e89027ab251069faebee516b0ded8961445d6d91ec1985dfe30f8153268843c89aa392733d1a3ec956c9978
PRIVATE=$TOOLS/apache-maven-$VERSION

download_maven() {
  local url=https://archive.apache.org/dist/maven/maven-3/$VERSION/binaries/apache-maven-$VERSION-bin.tar.gz
  local archive=$PRIVATE.tar.gz sum=(sha512sum)
  have sha512sum || sum=(shasum -a 512)
  say "downloading Maven $VERSION to $PRIVATE"
  mkdir -p "$TOOLS"
  curl -fsSL -o "$archive" "$url" || fail "could not download $url. Install Maven 3.8 or later."
  [[ $("${sum[@]}" <"$archive") == "$SHA512 "* ]] || fail "$archive does not have the expected checksum."
  tar -xzf "$archive" -C "$TOOLS"
  rm "$archive"
}

need_jdk
if have mvn && [[ $(mvn -B -v) =~ Apache\ Maven\ (3\.([89]|[1-9][0-9])|[4-9]) ]]; then
  exec mvn "$@"
fi
[ -x "$PRIVATE/bin/mvn" ] || download_maven
exec "$PRIVATE/bin/mvn" "$@"
