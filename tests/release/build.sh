#!/usr/bin/env bash
# Builds the program and the C library of an earlier commit outside the checkout, once for each
# machine. Prints the folder that has them: plytree, libplytree.so and plytree.h.
#
#   tests/release/build.sh RELEASE-OR-COMMIT
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/release/common.sh

commit=$(commit_of "$1")
built=$cache/commits/$commit
# Its `target` is kept, so that the next commit finds the dependencies compiled.
work=$cache/commits/work

mkdir -p "$cache/commits"
exec 9>"$cache/commits/lock"
flock 9

if [[ ! -d $built ]]; then
  say "building $1 into $built, once"
  rm -rf "$work/source" "$work/built"
  unpack "$commit" "$work/source"
  CARGO_TARGET_DIR=$work/target make --no-print-directory -C "$work/source" build >&2
  mkdir "$work/built"
  cp "$work"/target/release/{plytree,libplytree.so} "$work/source/cabi/include/plytree.h" "$work/built"
  ln -s libplytree.so "$work/built/libplytree.so.0"
  mv "$work/built" "$built"
  rm -rf "$work/source"
fi
echo "$built"
