/* Tells a framework's assemblies from a program's own, alike in the agent and in the recorder. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool
hw_text_starts_with_any (const char *text, const char *const *prefixes)
{
  while (*prefixes != NULL && strncmp (text, *prefixes, strlen (*prefixes)) != 0)
    prefixes++;
  return *prefixes != NULL;
}

static inline const char *
hw_path_get_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

static inline bool
hw_path_is_in_runtime_folder (const char *path)
{
  static const char *const folders[] = {
    "/shared/Microsoft.", "/host/fxr/", "/lib/mono/", "/lib/jvm/", "/lib-dynload/", NULL,
  };

  while ((path = strchr (path, '/')) != NULL && !hw_text_starts_with_any (path, folders))
    path++;
  return path != NULL;
}

/* @pattern is plain text, except that # stands for a digit and * for the rest of a folder's name.
 */
static inline bool
hw_path_starts_like (const char *path, const char *pattern)
{
  for (; *pattern != '\0'; pattern++) {
    if (*pattern == '*') {
      while (*path != '/' && *path != '\0')
        path++;
    } else if (*pattern == '#' ? *path >= '0' && *path <= '9' : *path == *pattern) {
      path++;
    } else {
      return false;
    }
  }
  return true;
}

static inline bool
hw_path_is_in_dotnet_sdk (const char *path)
{
  for (; (path = strchr (path, '/')) != NULL; path++) {
    if (hw_path_starts_like (path, "/sdk/#.#.###") || hw_path_starts_like (path, "/sdk/##.#.###"))
      return true;
  }
  return false;
}

/* The .NET SDK, NuGet's cache, and where a build puts a package's files for one platform. */
static inline bool
hw_path_is_in_dotnet_package (const char *path)
{
  static const char *const patterns[] = {
    "/.nuget/packages/",
    "/runtimes/*/lib/net",
    "/runtimes/linux*/native/",
  };

  if (hw_path_is_in_dotnet_sdk (path))
    return true;
  for (; (path = strchr (path, '/')) != NULL; path++) {
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
      if (hw_path_starts_like (path, patterns[i]))
        return true;
    }
  }
  return false;
}

/* A packaged program's assemblies are in a system folder, but are its own code. Mono keeps programs
 * such as its compiler among its libraries. A self-contained program has the framework beside its
 * own files. */
static inline bool
hw_path_is_managed_library (const char *path)
{
  static const char *const names[] = {
    "System.",
    "mscorlib.",
    "netstandard.",
    "FSharp.Core.",
    "Microsoft.CSharp.",
    "Microsoft.Win32.",
    "Microsoft.VisualBasic.",
    "Microsoft.AspNetCore.",
    "Microsoft.Extensions.",
    NULL,
  };
  const char *suffix = strrchr (path, '.');

  return (hw_path_is_in_runtime_folder (path) &&
          (suffix == NULL || strcmp (suffix, ".exe") != 0)) ||
         hw_path_is_in_dotnet_package (path) ||
         hw_text_starts_with_any (hw_path_get_name (path), names);
}
