#include "engine/symbols/common/hw-source-files.h"

#include "engine/base/hw-host.h"
#include "engine/symbols/common/hw-image.h"

#include <string.h>

#define MAX_SOURCE_SIZE (64 << 20)
/* Stores with reproducible builds, such as Nix and OSTree, date every file at about the epoch. */
#define MIN_REAL_TIME_NS G_GINT64_CONSTANT (2000000000)

struct _HwSourceFiles {
  gint64 built_ns;
  GHashTable *by_path; /* as the compiler wrote it → Entry */
};

typedef struct {
  char *path;
  char *digest;
} Entry;

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  g_free (entry->path);
  g_free (entry->digest);
  g_free (entry);
}

HwSourceFiles *
hw_source_files_new (gint64 built_ns)
{
  HwSourceFiles *self = g_new0 (HwSourceFiles, 1);

  self->built_ns = built_ns;
  self->by_path = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_entry);
  return self;
}

void
hw_source_files_free (HwSourceFiles *self)
{
  g_hash_table_unref (self->by_path);
  g_free (self);
}

static char *
take_digest (HwSourceFiles *self, const char *path)
{
  g_autoptr (HwImage) image = hw_image_open (path, -1, NULL);

  if (image == NULL || image->size > MAX_SOURCE_SIZE)
    return NULL;
  if (self->built_ns > MIN_REAL_TIME_NS && image->mtime_ns > self->built_ns)
    return g_strdup (HW_DIGEST_CHANGED);
  return g_compute_checksum_for_data (G_CHECKSUM_SHA256, image->data, image->size);
}

/* Removes "." and "..", keeping a relative path relative. */
static char *
tidy (const char *path)
{
  g_autofree char *rooted = NULL;

  if (!g_path_is_absolute (path)) {
    rooted = g_canonicalize_filename (path, "/");
    return g_strdup (rooted + 1);
  }
  return g_canonicalize_filename (path, NULL);
}

static Entry *
make_entry (HwSourceFiles *self, const char *path)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->path = g_path_is_absolute (path) ? hw_host_resolve (path) : NULL;
  if (entry->path != NULL)
    entry->digest = take_digest (self, entry->path);
  else
    entry->path = tidy (path);
  return entry;
}

/* libdw has already put the folder before the files that are directly in it. */
static gboolean
is_complete (const char *folder, const char *path)
{
  return folder == NULL || g_path_is_absolute (path) ||
         (g_str_has_prefix (path, folder) && path[strlen (folder)] == '/');
}

HwSourcePath
hw_source_files_resolve (HwSourceFiles *self, const char *folder, const char *path)
{
  g_autofree char *joined = NULL;
  Entry *entry;

  if (path == NULL)
    return (HwSourcePath){ NULL, NULL };
  if (!is_complete (folder, path))
    path = joined = g_build_filename (folder, path, NULL);

  if ((entry = g_hash_table_lookup (self->by_path, path)) == NULL) {
    entry = make_entry (self, path);
    g_hash_table_insert (self->by_path, g_strdup (path), entry);
  }
  return (HwSourcePath){ entry->path, entry->digest };
}
