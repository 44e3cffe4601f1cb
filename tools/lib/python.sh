# shellcheck shell=bash
# shellcheck disable=SC2154 # test_cache is from common.sh
# Sets up the versions of Python that the tests profile, and CPython's own tests. Needs common.sh.

# Exports HW_TEST_PYTHON310 and so on, the paths of the interpreters.
provide_pythons() {
  local minor

  for minor in 10 11 12 13 14; do
    provide_from_conda "HW_TEST_PYTHON3$minor" "python=3.$minor" python
  done
}

# Exports HW_TEST_PYTHON_SUITE, the folder of the tests that go with the system's Python. Debian's
# package has the version in its name, and installing it may replace the interpreter, so it is only
# unpacked.
provide_python_suite() {
  local version folder prefix=$test_cache/python-suite

  [ -z "${HW_TEST_PYTHON_SUITE:-}" ] || return 0

  version=$(/usr/bin/python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])') || return 0
  for folder in /usr/lib{,64}/"python$version/test" "$prefix/usr/lib/python$version/test"; do
    [ ! -f "$folder/test_frame.py" ] || break
  done
  if [ ! -f "$folder/test_frame.py" ] && have apt-get && mkdir -p "$prefix"; then
    (cd "$prefix" && rm -f ./*.deb && apt-get download -qq "libpython$version-testsuite" &&
      dpkg -x ./*.deb .) </dev/null >&2 || true
  fi
  if [ -f "$folder/test_frame.py" ]; then
    export HW_TEST_PYTHON_SUITE=$folder
  else
    say "CPython's own tests are missing. Install them, or set HW_TEST_PYTHON_SUITE to their folder."
  fi
}
