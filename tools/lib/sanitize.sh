# shellcheck shell=bash
# shellcheck disable=SC2154 # root and build are from common.sh
# Runs tests under the sanitizers, each in a build folder inside the usual one. Needs common.sh.

address_suites=(model symbols store query formats cli replay threads leaks)

# test_with FOLDER SANITIZERS LOG MESON-TEST-ARGUMENT...: builds only what those tests need.
test_with() {
  local build=$build/$1 werror=false

  if [ "${CI:-}" = true ]; then werror=true; fi
  rm -f "$build/meson-logs/testlog-$3.json"
  exclusively configure -Dtests=true "-Db_sanitize=$2" -Db_lundef=false -Di386=disabled \
    "-Dwerror=$werror" -Doptimization=1 -Ddebug=false '-Dc_args=-g1 -fno-sanitize-recover=all' &&
    G_SLICE=always-malloc meson test -C "$build" --print-errorlogs --logbase "testlog-$3" "${@:4}"
}

test_sanitized() {
  local status=0

  LSAN_OPTIONS=suppressions=$root/tests/support/leaks.txt:print_suppressions=0 \
    test_with address address,undefined engine "${address_suites[@]/#/--suite=}" || status=1
  ASAN_OPTIONS=detect_leaks=0 test_with address address,undefined window --suite=ui || status=1
  test_with thread thread threads --suite=threads || status=1
  return "$status"
}
