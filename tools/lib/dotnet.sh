# shellcheck shell=bash
# Finds or sets up the .NET SDKs that the tests profile. Needs common.sh.

# has_sdk LAUNCHER MAJOR: whether it has that SDK, and ASP.NET Core to go with it.
has_sdk() {
  [[ $'\n'$("$1" --list-sdks 2>/dev/null) == *$'\n'"$2".* &&
    $("$1" --list-runtimes) == *"Microsoft.AspNetCore.App $2".* ]]
}

# add_aspnetcore PREFIX MAJOR. Its package would hold the runtime back to its own patch, though it
# works with later ones.
add_aspnetcore() {
  micromamba create -q -y -p "$1/web" -c conda-forge --no-deps "dotnet-aspnetcore=$2" </dev/null >&2 &&
    mv "$1/web/lib/dotnet/shared/Microsoft.AspNetCore.App" "$1/lib/dotnet/shared/"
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
      add_aspnetcore "$prefix" "$major" && has_sdk "$launcher" "$major"; then
      export "$variable=$launcher"
      return 0
    fi
  fi

  say "There is no .NET $major SDK with ASP.NET Core, so its tests cannot run. Put its dotnet on PATH"
  say "(the package is usually dotnet-sdk-$major.0), set $variable to its path, or install micromamba."
}
