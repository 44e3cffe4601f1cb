#include "engine/symbols/managed/hw-packages.h"

#include "engine/base/hw-host.h"
#include "engine/symbols/managed/hw-bundle.h"
#include "wire/hw-code-paths.h"

#include <yajl/yajl_parse.h>

#define MAX_FILE_SIZE (16 << 20)
#define MAX_FILES_IN_FOLDER 64
#define MAX_KEY_LENGTH 1024

/* The keys that lead to what is read, by their depth:
 *   "targets" → a framework → a library → "runtime" → an assembly's path
 *   "libraries" → a library → "type" */
#define MAX_DEPTH 5

struct _HwPackages {
  GHashTable *by_folder; /* path → a set of file names */
};

typedef struct {
  char *keys[MAX_DEPTH];
  gsize depth;
  GPtrArray *assemblies; /* a library and a file name, in turn */
  GHashTable *packages;  /* a set of libraries */
} Parser;

static GHashTable *
new_set (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static gboolean
has_key (const Parser *self, guint depth, const char *key)
{
  return g_strcmp0 (self->keys[depth], key) == 0;
}

static int
on_start (void *data)
{
  Parser *self = data;

  if (self->depth < MAX_DEPTH)
    g_clear_pointer (&self->keys[self->depth], g_free);
  self->depth++;
  return TRUE;
}

static int
on_end (void *data)
{
  ((Parser *) data)->depth--;
  return TRUE;
}

static int
on_key (void *data, const unsigned char *key, size_t length)
{
  Parser *self = data;

  if (self->depth > MAX_DEPTH)
    return TRUE;

  g_free (self->keys[self->depth - 1]);
  self->keys[self->depth - 1] = g_strndup ((const char *) key, MIN (length, MAX_KEY_LENGTH));
  if (self->depth == 5 && has_key (self, 0, "targets") && self->keys[2] != NULL &&
      (has_key (self, 3, "runtime") || has_key (self, 3, "runtimeTargets"))) {
    g_ptr_array_add (self->assemblies, g_ref_string_new_intern (self->keys[2]));
    g_ptr_array_add (self->assemblies, g_ref_string_new_intern (hw_path_get_name (self->keys[4])));
  }
  return TRUE;
}

static int
on_string (void *data, const unsigned char *text, size_t length)
{
  Parser *self = data;
  g_autofree char *type = NULL;

  if (self->depth != 3 || !has_key (self, 0, "libraries") || self->keys[1] == NULL ||
      !has_key (self, 2, "type"))
    return TRUE;

  type = g_strndup ((const char *) text, length);
  if (g_str_equal (type, "package") || g_str_equal (type, "runtimepack"))
    g_hash_table_add (self->packages, g_strdup (self->keys[1]));
  return TRUE;
}

void
hw_packages_parse (const guint8 *text, gsize size, GHashTable *names)
{
  static const yajl_callbacks callbacks = {
    .yajl_string = on_string,
    .yajl_start_map = on_start,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_start,
    .yajl_end_array = on_end,
  };
  g_autoptr (GPtrArray) assemblies =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ref_string_release);
  g_autoptr (GHashTable) packages = new_set ();
  Parser parser = { .assemblies = assemblies, .packages = packages };
  yajl_handle handle = yajl_alloc (&callbacks, NULL, &parser);
  gsize start = size >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  gboolean is_whole = size <= MAX_FILE_SIZE &&
                      yajl_parse (handle, text + start, size - start) == yajl_status_ok &&
                      yajl_complete_parse (handle) == yajl_status_ok;

  for (guint i = 0; is_whole && i < assemblies->len; i += 2) {
    if (g_hash_table_contains (packages, assemblies->pdata[i]))
      g_hash_table_add (names, g_strdup (assemblies->pdata[i + 1]));
  }
  for (guint i = 0; i < MAX_DEPTH; i++)
    g_free (parser.keys[i]);
  yajl_free (handle);
}

/* Takes @image, which may be NULL. */
static void
parse_image (HwImage *image, GHashTable *names)
{
  if (image == NULL)
    return;
  hw_packages_parse (image->data, image->size, names);
  hw_image_free (image);
}

static void
read_bundle (const HwImage *program, GHashTable *names)
{
  HwBundleEntry entry;
  HwBundle bundle;

  if (!hw_bundle_init (&bundle, (HwByteReader){ program->data, program->size }))
    return;
  while (hw_bundle_next (&bundle, &entry)) {
    if (entry.type == HW_BUNDLE_DEPS_JSON) {
      parse_image (hw_bundle_entry_extract (&entry), names);
      return;
    }
  }
}

/* A test host or a plug-in has a file of its own beside the program's. */
static void
read_folder (const char *folder, GHashTable *names)
{
  g_autofree char *reached = hw_host_locate (folder);
  g_autoptr (GDir) listing = g_dir_open (reached, 0, NULL);
  const char *name;

  for (guint n_read = 0; listing != NULL && n_read < MAX_FILES_IN_FOLDER &&
                         (name = g_dir_read_name (listing)) != NULL;) {
    if (g_str_has_suffix (name, ".deps.json")) {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      parse_image (hw_image_open (path, -1, NULL), names);
      n_read++;
    }
  }
}

HwPackages *
hw_packages_new (void)
{
  HwPackages *self = g_new (HwPackages, 1);

  self->by_folder =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  return self;
}

void
hw_packages_free (HwPackages *self)
{
  g_hash_table_unref (self->by_folder);
  g_free (self);
}

gboolean
hw_packages_contain (HwPackages *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  GHashTable *names = g_hash_table_lookup (self->by_folder, folder);

  if (names == NULL) {
    g_autoptr (HwImage) program = hw_bundle_open_program (path);

    names = new_set ();
    hw_image_guard_begin ();
    if (program != NULL)
      read_bundle (program, names);
    else
      read_folder (folder, names);
    hw_image_guard_end ();
    g_hash_table_insert (self->by_folder, g_steal_pointer (&folder), names);
  }
  return g_hash_table_contains (names, hw_path_get_name (path));
}
