#!/usr/bin/env bash
# Gathers one build's programs for the benchmark in the folder OUT: `plytree`, and `lookup` compiled
# against that build's own header and library.
#
#   tests/bench/prepare.sh OUT FOLDER-OF-PROGRAM-AND-LIBRARY FOLDER-OF-HEADER
set -euo pipefail
out=$1
built=$(realpath "$2")
include=$3

mkdir -p "$out"
ln -sf "$built/plytree" "$out/plytree"
ln -sf "$built/libplytree.so" "$out/libplytree.so.0"
"${CC:-cc}" -O2 -Wall -Wextra -Werror -I"$include" "$(dirname "$0")/lookup.c" -o "$out/lookup" \
  "$out/libplytree.so.0" -Wl,-rpath,'$ORIGIN'
