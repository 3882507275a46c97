# What the scripts that work with earlier commits share. They source it at the top of the checkout.

cache=${PLYTREE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/plytree}

say() { echo "plytree: $*" >&2; }

# Prints the full hash of $1, which is a pinned release such as 0.1.0, or any name that git knows.
commit_of() {
  local name=$1
  [[ ! -f tests/release/$name/commit ]] || name=$(<"tests/release/$name/commit")
  git rev-parse --quiet --verify "$name^{commit}" || {
    say "this clone has no commit $name; a shallow one needs \`git fetch --unshallow\`"
    return 1
  }
}

# Unpacks the commit $1 into the new folder $2.
unpack() {
  mkdir -p "$2"
  git archive "$1" | tar -x --touch -C "$2"
}
