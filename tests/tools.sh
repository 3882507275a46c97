#!/usr/bin/env bash
# Installs the system packages that the tests need and this machine lacks.
set -euo pipefail

have() { command -v "$1" >/dev/null; }

debian=() fedora=()
lacks() { debian+=("$1") fedora+=("$2"); }
have pkg-config || lacks pkg-config pkgconf-pkg-config
have chromium || have chromium-browser || have google-chrome || lacks chromium chromium
have firefox-esr || have firefox || lacks firefox-esr firefox
have cmake || lacks cmake cmake
have npm || lacks npm npm
have dot || lacks graphviz graphviz
python3 -c "import ensurepip" 2>/dev/null || lacks python3-venv python3
have stockfish || have /usr/games/stockfish || lacks stockfish stockfish
have valgrind || lacks valgrind valgrind
pkg-config --exists cmocka 2>/dev/null || lacks libcmocka-dev libcmocka-devel
((${#debian[@]})) || exit 0

root=()
((EUID == 0)) || root=(sudo)
echo "plytree: the tests need ${debian[*]}" >&2
if have apt-get; then
  "${root[@]}" apt-get update -qq
  "${root[@]}" apt-get install -y -qq --no-install-recommends "${debian[@]}"
else
  "${root[@]}" dnf install -y "${fedora[@]}"
fi
