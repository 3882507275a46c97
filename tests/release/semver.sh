#!/usr/bin/env bash
# Checks that the documented items of the Rust libraries differ from those of an earlier commit
# only as a minor release allows. `make semver` runs it, with the settings for RocksDB.
#
#   tests/release/semver.sh RELEASE-OR-COMMIT
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/release/common.sh

# It must read the JSON of the rustdoc in use, so a new Rust may need a new version.
version=0.51.0
tool=$cache/cargo-semver-checks-$version
work=$PWD/target/semver

# Optimising it would take several times as long, to save seconds on crates of this size.
install_tool() {
  say "compiling cargo-semver-checks $version into $cache, once (a few minutes on two cores)"
  CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off \
    cargo install --locked --quiet --root "$tool" "cargo-semver-checks@$version"
}

# Describes the libraries of the checkout $1 as rustdoc JSON, in the folder $2. The tool could do
# this itself, but it would ignore Cargo.lock, and compile the dependencies once for each crate
# and each checkout.
describe() (
  cd "$1"
  export CARGO_TARGET_DIR=$work/build CARGO_PROFILE_DEV_OPT_LEVEL=0 RUSTC_BOOTSTRAP=1
  export RUSTDOCFLAGS="-Z unstable-options --output-format json --cap-lints allow \
    --document-private-items --document-hidden-items"
  # Cargo would take one checkout's crates for the other's, since their relative paths are equal.
  cargo clean --locked --quiet --workspace
  cargo doc --locked --quiet --no-deps --package plytree-engine --package plytree-pipeline
  mkdir -p "$2"
  mv "$CARGO_TARGET_DIR"/doc/plytree_{engine,pipeline}.json "$2"
)

commit=$(commit_of "$1")
[[ -x $tool/bin/cargo-semver-checks ]] || install_tool

earlier=$work/$commit-rust-$(rustc --version | cut -d ' ' -f 2)
if [[ ! -d $earlier ]]; then
  rm -rf "$work/source"
  unpack "$commit" "$work/source"
  describe "$work/source" "$earlier"
  rm -rf "$work/source"
fi
describe . "$work/current"

status=0
for crate in plytree_engine plytree_pipeline; do
  "$tool/bin/cargo-semver-checks" semver-checks --release-type minor \
    --baseline-rustdoc "$earlier/$crate.json" --current-rustdoc "$work/current/$crate.json" ||
    status=1
done
exit $status
