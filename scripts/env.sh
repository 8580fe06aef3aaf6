# shellcheck shell=bash
# Source this to put the tools that scripts/setup installed first on PATH.
TORTIE_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export TORTIE_ROOT
export TORTIE_TOOLS=${TORTIE_TOOLS:-$HOME/.cache/tortie}
export PATH=$TORTIE_TOOLS/venv/bin:$TORTIE_TOOLS/servers/bin:$PATH:$TORTIE_TOOLS/debian/usr/bin:$TORTIE_TOOLS/debian/usr/sbin
