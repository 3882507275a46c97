#!/usr/bin/env bash
# Gathers one build's programs for the benchmark in the folder OUT: `plytree`, and the C benchmarks and
# any other C files, compiled against that build's own header and library.
#
#   tests/bench/prepare.sh OUT FOLDER-OF-PROGRAM-AND-LIBRARY FOLDER-OF-HEADER [FILE.c...]
set -euo pipefail
out=$1
built=$(realpath "$2")
include=$3

mkdir -p "$out"
ln -sf "$built/plytree" "$out/plytree"
ln -sf "$built/libplytree.so" "$out/libplytree.so.0"
for source in "$(dirname "$0")"/{lookup,probe}.c "${@:4}"; do
  "${CC:-cc}" -O2 -Wall -Wextra -Werror -pthread -I"$include" "$source" \
    -o "$out/$(basename "$source" .c)" "$out/libplytree.so.0" -Wl,-rpath,'$ORIGIN'
done
