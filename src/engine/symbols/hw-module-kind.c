#include "engine/symbols/hw-module-kind.h"

#include <string.h>

static gboolean
starts_with_any (const char *text, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++) {
    if (g_str_has_prefix (text, *prefixes))
      return TRUE;
  }
  return FALSE;
}

static gboolean
contains_any (const char *text, const char *const *parts)
{
  for (; *parts != NULL; parts++) {
    if (strstr (text, *parts) != NULL)
      return TRUE;
  }
  return FALSE;
}

static const char *
get_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

static gboolean
is_in_runtime_folder (const char *path)
{
  static const char *const folders[] = {
    "/shared/Microsoft.", "/host/fxr/", "/lib/mono/", "/lib/jvm/", "/lib-dynload/", NULL,
  };

  return contains_any (path, folders);
}

gboolean
hw_path_is_system (const char *path)
{
  static const char *const folders[] = {
    "/lib/",       "/lib32/",        "/lib64/",     "/bin/",      "/sbin/",
    "/usr/lib",    "/usr/local/lib", "/usr/bin/",   "/usr/sbin/", "/usr/share/",
    "/nix/store/", "/run/host/usr/", "/gnu/store/", "/snap/",     NULL,
  };

  return starts_with_any (path, folders) || is_in_runtime_folder (path);
}

gboolean
hw_path_is_native_library (const char *path)
{
  static const char *const names[] = {
    "[vdso]",           "libc.so.",      "libm.so.",     "libstdc++.so.", "libgcc_s.so.",
    "ld-linux",         "libcoreclr.so", "libclrjit.so", "libclrgc",      "libhostfxr.so",
    "libhostpolicy.so", "libSystem.",    "libmono",      "libhotwick-",   NULL,
  };

  return hw_path_is_system (path) || starts_with_any (get_name (path), names);
}
