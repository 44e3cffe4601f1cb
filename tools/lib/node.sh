# shellcheck shell=bash
# Sets up the current Node.js that the tests profile beside the system's. Needs common.sh.

# provide_node: exports HW_TEST_NODE, the path of that program.
provide_node() {
  local major=26 cache=${XDG_CACHE_HOME:-$HOME/.cache}

  # Root runs the tests' programs as another user, to whom its home is closed.
  if [ "$(id -u)" = 0 ]; then cache=/var/cache; fi
  local prefix=$cache/hotwick-tests/node$major

  [ -z "${HW_TEST_NODE:-}" ] || return 0

  if ! "$prefix/bin/node" --version >/dev/null 2>&1 && have micromamba; then
    say "Installing Node.js $major from conda-forge in $prefix"
    rm -rf "$prefix" # what an interrupted attempt left
    micromamba create -q -y -p "$prefix" -c conda-forge "nodejs=$major" </dev/null >&2 || true
  fi

  if [ -x "$prefix/bin/node" ]; then
    export HW_TEST_NODE=$prefix/bin/node
  else
    say "There is no Node.js $major, so its tests cannot run. Set HW_TEST_NODE, or install micromamba."
  fi
}
