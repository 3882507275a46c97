#!/usr/bin/env bash
# Puts RocksDB, and the libclang that its bindings need, into a cache outside the checkout, once
# for each machine. Prints the settings that make cargo use them, as `export NAME=value` lines.
#
#   PLYTREE_CACHE     the cache (default: ~/.cache/plytree)
#   PLYTREE_ROCKSDB   `prebuilt` or `source` (default: prebuilt where micromamba is present)
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n '/^name = "librocksdb-sys"/{n;s/.*+\(.*\)"/\1/p}' Cargo.lock)
cache=${PLYTREE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/plytree}
library=$cache/rocksdb-$version
work=$cache/work

say() { echo "plytree: $*" >&2; }
have() { command -v "$1" >/dev/null; }

conda_forge() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@" >&2
}

has_system_libclang() {
  [[ -n ${LIBCLANG_PATH:-} ]] ||
    compgen -G '/usr/lib/llvm*/lib/libclang.so*' >/dev/null ||
    compgen -G '/usr/lib*/libclang.so*' >/dev/null
}

install_libclang() {
  local root=()
  ((EUID == 0)) || root=(sudo)
  if have micromamba && say "installing libclang from conda-forge" &&
    conda_forge "$cache/clang" libclang; then
    return
  elif have apt-get; then
    say "installing libclang-dev with apt-get"
    "${root[@]}" apt-get update -qq
    "${root[@]}" apt-get install -y -qq libclang-dev
  elif have dnf; then
    say "installing clang-devel with dnf"
    "${root[@]}" dnf install -y clang-devel
  else
    say "libclang is needed: install it, or set LIBCLANG_PATH to its folder"
    return 1
  fi
}

# The library is linked statically, so that what is built runs without the cache.
fetch_prebuilt() {
  local platform=linux-64
  [[ $(uname -m) == x86_64 ]] || platform=linux-$(uname -m)
  say "fetching RocksDB $version from conda-forge into $cache"
  conda_forge "$work/env" "rocksdb=$version=*default" "libstdcxx-devel_$platform" &&
    # It needs the libstdc++ of the compiler that built it.
    cp "$work/env/lib/librocksdb.a" "$work"/env/lib/gcc/*/*/libstdc++.a "$work/lib" &&
    "${CXX:-c++}" -O2 -fPIC -Wall -Wextra -Werror -c storage/snappy_shim.cc -o "$work/shim.o" &&
    ar rs "$work/lib/librocksdb.a" "$work/shim.o"
}

compile_bundled() {
  say "compiling RocksDB $version into $cache, once (about 20 minutes on two cores)"
  rm -f "$work"/lib/*
  env -u ROCKSDB_LIB_DIR cargo build --locked --release --package librocksdb-sys \
    --target-dir "$cache/build" >&2
  cp "$(find "$cache/build" -name librocksdb.a -print -quit)" "$work/lib"
  # So that what is built runs where there is no C++ library.
  runtime=$("${CXX:-c++}" -print-file-name=libstdc++.a)
  [[ ! -f $runtime ]] || cp "$runtime" "$work/lib"
  rm -rf "$cache/build"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9

settings=()
if ! has_system_libclang; then
  [[ -e $cache/clang/lib/libclang.so ]] || install_libclang >&2
  if [[ -e $cache/clang/lib/libclang.so ]]; then
    # That libclang comes without the compiler's own headers.
    settings+=("LIBCLANG_PATH=$cache/clang/lib"
      "BINDGEN_EXTRA_CLANG_ARGS=-I$("${CC:-cc}" -print-file-name=include)")
    export "${settings[@]}"
  fi
fi

if [[ ! -d $library ]]; then
  rm -rf "$work"
  mkdir -p "$work/lib"
  case ${PLYTREE_ROCKSDB:-} in
    prebuilt) fetch_prebuilt ;;
    source) compile_bundled ;;
    '') { have micromamba && fetch_prebuilt; } || compile_bundled ;;
    *) say "PLYTREE_ROCKSDB must be prebuilt or source" && exit 2 ;;
  esac
  mv "$work/lib" "$library"
  rm -rf "$work"
fi

printf 'export %q\n' "${settings[@]}" "ROCKSDB_LIB_DIR=$library" ROCKSDB_STATIC=1
