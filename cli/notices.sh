#!/usr/bin/env bash
# Prints the licence of every crate in the program and one library, and of the C code in them.
#
#   cli/notices.sh plytree-cabi|plytree-python
set -euo pipefail
cd "$(dirname "$0")/.."

cargo tree --locked --package plytree --package "$1" --edges normal,no-proc-macro \
  --prefix none --format '{p} {l}' | sed 's/ (\*)$//' | grep -v '^plytree\|^$' | sort -u |
  while read -r name version licence; do
    printf '\n==== %s %s: %s\n\n' "$name" "$version" "$licence"
    crate=$(find "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}" -prune -print -quit)
    find "$crate" -maxdepth 3 -type f \
      \( -iname 'LICEN[CS]E*' -o -iname 'NOTICE*' -o -path '*/snap*/COPYING' \) -exec cat {} + |
      grep '' && continue
    # Some crates only name their licence.
    sed -n '/^authors/{:a;/]/!{N;ba};p}' "$crate/Cargo.toml"
    case $licence in
      MIT*) sed -n '/^Permission/,$p' LICENSE-MIT ;;
      Apache-2.0*) cat LICENSE-APACHE ;;
      *) echo "plytree: $name has no licence text" >&2 && exit 1 ;;
    esac
  done
