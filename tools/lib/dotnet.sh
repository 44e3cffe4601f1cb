# shellcheck shell=bash
# Finds or sets up the .NET SDKs that the tests profile. Needs common.sh.

# has_sdk LAUNCHER MAJOR
has_sdk() {
  [[ $'\n'$("$1" --list-sdks 2>/dev/null) == *$'\n'"$2".* ]]
}

# provide_dotnet MAJOR: exports HW_TEST_DOTNET<MAJOR>, the path of a launcher that has that SDK.
provide_dotnet() {
  local major=$1 variable=HW_TEST_DOTNET$1 launcher
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}

  # Root runs the tests' programs as another user, to whom its home is closed.
  if [ "$(id -u)" = 0 ]; then cache=/var/cache; fi
  local prefix=$cache/hotwick-tests/dotnet$major

  [ -z "${!variable:-}" ] || return 0

  for launcher in "$(command -v dotnet)" "$prefix/lib/dotnet/dotnet"; do
    if has_sdk "$launcher" "$major"; then
      export "$variable=$(readlink -f "$launcher")"
      return 0
    fi
  done

  if have micromamba; then
    say "Installing the .NET $major SDK from conda-forge in $prefix"
    rm -rf "$prefix" # what an interrupted attempt left
    if micromamba create -q -y -p "$prefix" -c conda-forge "dotnet-sdk=$major" </dev/null >&2 &&
      has_sdk "$launcher" "$major"; then
      export "$variable=$launcher"
      return 0
    fi
  fi

  say "There is no .NET $major SDK, so its tests cannot run. Put its dotnet on PATH (the package is"
  say "usually dotnet-sdk-$major.0), set $variable to its path, or install micromamba."
}
