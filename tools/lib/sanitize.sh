# shellcheck shell=bash
# shellcheck disable=SC2154 # root and build are from common.sh
# Runs tests under the sanitizers, each in a build folder inside the usual one. Needs common.sh.

address_suites=(model symbols store query formats cli replay threads leaks ui)

# test_with FOLDER SANITIZERS MESON-TEST-ARGUMENT...: builds only what those tests need.
test_with() {
  local build=$build/$1 werror=false

  if [ "${CI:-}" = true ]; then werror=true; fi
  configure -Dtests=true "-Db_sanitize=$2" -Db_lundef=false -Di386=disabled "-Dwerror=$werror" \
    -Doptimization=1 -Ddebug=false '-Dc_args=-g1 -fno-sanitize-recover=all' &&
    G_SLICE=always-malloc meson test -C "$build" --print-errorlogs "${@:3}"
}

# test_sanitized [MESON-TEST-ARGUMENT...]
test_sanitized() {
  local status=0

  rm -f "$build"/{address,thread}/meson-logs/testlog*.json
  LSAN_OPTIONS=suppressions=$root/tests/support/leaks.txt:print_suppressions=0 \
    ASAN_OPTIONS=quarantine_size_mb=32 \
    test_with address address,undefined "${address_suites[@]/#/--suite=}" "$@" || status=1
  test_with thread thread --suite=threads "$@" || status=1
  return "$status"
}

# Meson builds what a choice of tests needs only to run them, so this runs `true` in their place.
# It is silent, since test_sanitized meets any fault again.
build_sanitized() {
  renice -n 19 -p "$BASHPID" >/dev/null
  test_sanitized --wrapper=true &>/dev/null || true
}
