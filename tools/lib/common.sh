# shellcheck shell=bash
# Installs packages and builds, for the scripts in tools/. It writes only to stderr, never reads
# stdin and never changes folder, so all three are left to the program that runs next.

root=$(dirname "$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")")
build=$root/build
# For the programs that the tests profile. Root runs those as another user, to whom its home is closed.
test_cache=${XDG_CACHE_HOME:-$HOME/.cache}/hotwick-tests
if [ "$(id -u)" = 0 ]; then test_cache=/var/cache/hotwick-tests; fi

say() {
  printf '%s\n' "$*" >&2
}

have() {
  command -v "$1" >/dev/null
}

# list_packages COLUMN GROUP...: the names in that column of tools/packages. With a negative COLUMN,
# the Debian names of the packages that the column lacks.
list_packages() {
  awk -v column="$1" -v groups=" ${*:2} " '
    NF && index(groups, " " $1 " ") {
      name = $(column < 0 ? -column : column)
      known = name != "" && name != "-"
      if (column > 0 && known) print name
      if (column < 0 && !known) print $2
    }' "$root/tools/packages" | sort -u
}

# list_obtainable PACKAGE...: all but each OLD| that this release is known to lack.
list_obtainable() {
  local name

  for name; do
    if [[ $name != *'|' || -n $(apt-cache madison "${name%|}") || -z $(apt-cache madison apt) ]]; then
      printf '%s ' "$name"
    fi
  done
}

# list_missing MANAGER PACKAGE...
list_missing() {
  local manager=$1 name
  shift
  case $manager in
    apt-get)
      # shellcheck disable=SC2016 # dpkg's own variables
      dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
        awk -F '[ ,]+' -v wanted="$(list_obtainable "$@")" '
        $1 == "installed" { for (i = 2; i <= NF; i++) if ($i != "") present[$i] }
        END {
          for (i = 1; i <= split(wanted, packages, " "); i++) {
            last = split(packages[i], names, "|")
            if (!(names[1] in present || names[last] in present)) print packages[i]
          }
        }'
      ;;
    dnf) for name; do rpm -q --whatprovides "$name" >/dev/null || echo "$name"; done ;;
    pacman) pacman -T "$@" || true ;;
  esac
}

# choose_debian_names PACKAGE...: of each OLD|NEW, the one that this release has, if any.
choose_debian_names() {
  local name

  for name; do
    if [[ $name == *'|' ]]; then
      [ -z "$(apt-cache madison "${name%|}")" ] || echo "${name%|}"
    elif [[ $name == *'|'* ]] && [ -n "$(apt-cache madison "${name#*|}")" ]; then
      echo "${name#*|}"
    else
      echo "${name%|*}"
    fi
  done
}

# install_with MANAGER PACKAGE...
install_with() {
  local manager=$1 as_root=() names
  shift
  if [ "$(id -u)" != 0 ]; then
    have sudo || return 1
    as_root=(sudo)
  fi
  case $manager in
    apt-get)
      # One unreachable source fails the update, and need not stop the install.
      "${as_root[@]}" apt-get update -qq || true
      mapfile -t names < <(choose_debian_names "$@")
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${names[@]}"
      ;;
    dnf) "${as_root[@]}" dnf install -y "$@" ;;
    pacman) "${as_root[@]}" pacman -S --needed --noconfirm "$@" ;;
  esac
}

# install_packages GROUP...: outside CI a failure is not fatal, since what is wanted may have been
# installed in some other way.
install_packages() {
  local manager='' column=2 candidate wanted missing unnamed

  for candidate in apt-get dnf pacman; do
    if have "$candidate"; then
      manager=$candidate
      break
    fi
    column=$((column + 1))
  done

  mapfile -t unnamed < <(list_packages "-$column" "$@")
  if [ ${#unnamed[@]} -gt 0 ] && { [ "$*" != build ] || [ ! -f "$build/build.ninja" ]; }; then
    say "Make sure that this system's equivalents of these Debian packages are installed:"
    say "  ${unnamed[*]}"
  fi
  [ -n "$manager" ] || return 0

  mapfile -t wanted < <(list_packages "$column" "$@")
  mapfile -t missing < <(list_missing "$manager" "${wanted[@]}")
  [ ${#missing[@]} -gt 0 ] || return 0

  say "Installing with $manager: ${missing[*]}"
  if install_with "$manager" "${missing[@]}" </dev/null >&2; then
    # Meson remembers what was missing, such as the compiler for 32-bit programs.
    if [ -f "$build/build.ninja" ]; then touch "$build/outdated"; fi
    return 0
  fi
  say "Could not install them. As root, install with $manager: ${missing[*]}"
  [ "${CI:-}" != true ]
}

# provide_from_conda VARIABLE PACKAGE[=VERSION] PROGRAM: exports the program's path, unless the
# variable is set.
provide_from_conda() {
  local variable=$1 package=$2 prefix=$test_cache/${2/=/}
  local program=$prefix/bin/$3

  [ -z "${!variable:-}" ] || return 0

  if ! "$program" --version >/dev/null 2>&1 && have micromamba; then
    say "Installing $package from conda-forge in $prefix"
    rm -rf "$prefix" # what an interrupted attempt left
    micromamba create -q -y -p "$prefix" -c conda-forge "$package" </dev/null >&2 || true
  fi
  if [ -x "$program" ]; then
    export "$variable=$program"
  else
    say "There is no $package. Set $variable to the path of its $3, or install micromamba."
  fi
}

# configure [-DOPTION=VALUE...]: a new build folder leaves the tests out until they are asked for.
configure() {
  local option

  if [ ! -f "$build/build.ninja" ]; then
    meson setup "$build" "$root" -Dtests=false "$@" </dev/null >&2
    return
  fi
  if [ -f "$build/outdated" ]; then
    meson setup --wipe "$build" "$root" "$@" </dev/null >&2
    return
  fi
  for option; do
    option=${option#-D}
    if ! grep -qxF "${option/=/ = }" "$build/meson-private/cmd_line.txt"; then
      meson setup --reconfigure "$build" "$root" "$@" </dev/null >&2
      return
    fi
  done
}

# compile TARGET...: silent when there is nothing to do.
compile() {
  case $(ninja -C "$build" -n "$@" 2>&1 </dev/null) in
    *'no work to do'*) ;;
    *) ninja -C "$build" "$@" </dev/null >&2 ;;
  esac
}

# Runs a command while no other script builds, as both ends of a pipe would.
exclusively() {
  (
    if have flock; then flock 9; fi
    "$@" 9<&-
  ) 9<"$root/tools/packages"
}
