#include "config.h"

#include "engine/symbols/common/hw-module-file.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "wire/hw-python-file.h"

#include <glib/gi18n.h>
#include <string.h>

static const char *const system_folders[] = {
  "/lib/",          "/lib32/",     "/lib64/",    "/bin/",       "/sbin/",
  "/usr/lib",       "/usr/bin/",   "/usr/sbin/", "/usr/share/", "/nix/store/",
  "/usr/local/lib", "/gnu/store/", "/snap/",     "/run/host/",  NULL,
};

/* A self-contained program has these beside its own files. */
static const char *const native_runtime_names[] = {
  "[vdso]",         "libc.so.",    "libm.so.",   "libstdc++.so.", "libgcc_s.so.",
  "ld-linux",       "libcoreclr.", "libclrjit.", "libclrgc",      "libhostfxr.",
  "libhostpolicy.", "libSystem.",  "libmono",    "libhotwick-",   "libnode.",
  "libuv.",         NULL,
};

static const char *const runtime_programs[] = { "dotnet", "mono",   "mono-sgen", "mono-boehm",
                                                "node",   "nodejs", "java",      NULL };

static gboolean
has_build_id (const HwModuleFile *self)
{
  return self->build_id != NULL && *self->build_id != '\0';
}

char *
hw_module_file_identify (const HwModuleFile *self)
{
  g_autofree char *reached = NULL;
  HwModuleFile seen = *self;
  struct stat info;

  if (has_build_id (self))
    return g_strconcat (self->build_id, " ", self->path, NULL);

  reached = hw_host_locate (self->path);
  /* An inode alone is not enough: a rebuilt file often gets the same one. */
  if (seen.mtime_ns == 0 &&
      (self->fd >= 0 ? fstat (self->fd, &info) : stat (reached, &info)) == 0 &&
      (seen.inode == 0 || seen.inode == info.st_ino)) {
    seen.inode = info.st_ino;
    seen.size = seen.size != 0 ? seen.size : info.st_size;
    seen.mtime_ns = hw_stat_get_mtime_ns (&info);
  }
  return g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT " %s",
                          seen.inode, seen.size, seen.mtime_ns, self->path);
}

static gboolean
is_the_one_that_ran (const HwModuleFile *self, const HwImage *image, const char *build_id)
{
  if (has_build_id (self))
    return build_id != NULL && g_ascii_strcasecmp (build_id, self->build_id) == 0;
  if (image->path == NULL)
    return TRUE;
  return (self->inode == 0 || self->inode == image->inode) &&
         (self->size == 0 || (gsize) self->size == image->size) &&
         (self->mtime_ns == 0 || self->mtime_ns == image->mtime_ns);
}

gboolean
hw_module_file_check (const HwModuleFile *self, const HwImage *image, const char *build_id,
                      GError **error)
{
  if (is_the_one_that_ran (self, image, build_id))
    return TRUE;

  g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED, _ ("It is not the build that ran"));
  return FALSE;
}

gboolean
hw_path_is_system (const char *path)
{
  return hw_text_starts_with_any (path, system_folders) || hw_path_is_in_runtime_folder (path);
}

const char *
hw_path_skip_python_library (const char *path)
{
  static const char *const folders[] = {
    "/site-packages/",    "/dist-packages/",     "/lib/python3.#*/",
    "/lib64/python3.#*/", "/lib/python3##.zip/",
  };
  const char *rest = NULL;

  for (const char *at = path; (at = strchr (at, '/')) != NULL; at++) {
    for (gsize i = 0; i < G_N_ELEMENTS (folders); i++) {
      if (!hw_path_starts_like (at, folders[i]))
        continue;
      rest = at;
      for (const char *part = folders[i]; (part = strchr (part, '/')) != NULL; part++)
        rest = strchr (rest, '/') + 1;
    }
  }
  return rest;
}

/* Conda keeps the libraries of its packages in the environment's own "lib". */
static gboolean
is_in_conda_environment (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *records = g_build_filename (folder, "..", "conda-meta", NULL);
  g_autofree char *reached = NULL;

  if (strstr (path, "/lib/") == NULL)
    return FALSE;
  reached = hw_host_locate (records);
  return g_file_test (reached, G_FILE_TEST_IS_DIR);
}

gboolean
hw_path_is_runtime_program (const char *path)
{
  return hw_python_is_own_file (path) ||
         g_strv_contains (runtime_programs, hw_path_get_name (path));
}

gboolean
hw_path_is_native_library (const char *path)
{
  return hw_path_is_system (path) || hw_path_is_in_dotnet_package (path) ||
         hw_text_starts_with_any (hw_path_get_name (path), native_runtime_names) ||
         hw_path_skip_python_library (path) != NULL || is_in_conda_environment (path);
}
