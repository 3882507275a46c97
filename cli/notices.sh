#!/usr/bin/env bash
# Prints the licence of every crate in the program and the C library, and of the C code in them.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo tree --locked --package plytree --package plytree-cabi --edges normal,no-proc-macro \
  --prefix none --format '{p} {l}' | sed 's/ (\*)$//' | grep -v '^plytree\|^$' | sort -u |
  while read -r name version licence; do
    printf '\n==== %s %s: %s\n\n' "$name" "$version" "$licence"
    crate=$(find "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}" -prune -print -quit)
    find "$crate" -maxdepth 3 -type f \
      \( -iname 'LICEN[CS]E*' -o -iname 'NOTICE*' -o -path '*/snappy/COPYING' \) -exec cat {} + |
      grep '' && continue
    # Some crates only name their licence.
    sed -n '/^authors/{:a;/]/!{N;ba};p}' "$crate/Cargo.toml"
    case $licence in
      MIT*) sed -n '/^Permission/,$p' LICENSE-MIT ;;
      Apache-2.0*) cat LICENSE-APACHE ;;
      *) echo "plytree: $name has no licence text" >&2 && exit 1 ;;
    esac
  done
