#include "config.h"

#include "engine/symbols/saved/hw-debug-folders.h"

#include "engine/base/hw-host.h"
#include "engine/symbols/native/hw-elf.h"
#include "wire/hw-code-paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

struct _HwDebugFolders {
  GArray *files; /* HwDebugFile */
  GPtrArray *shared;
};

static void
clear_file (gpointer data)
{
  HwDebugFile *file = data;

  g_free (file->path);
  g_free (file->build_id);
}

/* Most files are not, and are then not read any further. */
static gboolean
is_elf (const char *reached)
{
  int fd = g_file_test (reached, G_FILE_TEST_IS_REGULAR)
               ? open (reached, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
               : -1;
  char head[SELFMAG + 1] = "";
  gboolean has_head = fd >= 0 && read (fd, head, SELFMAG) == SELFMAG;

  if (fd >= 0)
    close (fd);
  return has_head && g_str_equal (head, ELFMAG);
}

static HwSymbolLevel
get_level (HwElf *file)
{
  HwSection section;

  if (hw_elf_has_dwarf (file))
    return HW_SYMBOLS_LINES;
  return hw_elf_find_section (file, ".symtab", &section) ? HW_SYMBOLS_NAMES : HW_SYMBOLS_EXPORTED;
}

static void
add_file (HwDebugFolders *self, const char *path)
{
  g_autoptr (HwElf) file = NULL;
  HwSection section;

  hw_image_guard_begin ();
  file = hw_elf_new (hw_image_open (path, -1, NULL), NULL);
  if (file != NULL && file->header.e_phnum > 0) {
    HwDebugFile found = { g_strdup (path), g_strdup (file->build_id), get_level (file),
                          hw_elf_find_section (file, ".text", &section) };

    g_array_append_val (self->files, found);
  } else if (file != NULL && (file->build_id != NULL || g_str_has_suffix (path, ".dwp"))) {
    g_ptr_array_add (self->shared, g_strdup (path));
  }
  hw_image_guard_end ();
}

/* It calls itself, as deep as a path can be long. A folder that cannot be read is passed over. */
static void
visit (HwDebugFolders *self, const char *path, gboolean is_chosen, GCancellable *cancellable)
{
  g_autofree char *reached = hw_host_locate (path);
  g_autoptr (GDir) folder = is_chosen || !g_file_test (reached, G_FILE_TEST_IS_SYMLINK)
                                ? g_dir_open (reached, 0, NULL)
                                : NULL;
  const char *name;

  if (folder == NULL && is_elf (reached))
    add_file (self, path);
  while (folder != NULL && !g_cancellable_is_cancelled (cancellable) &&
         (name = g_dir_read_name (folder)) != NULL) {
    g_autofree char *child = g_build_filename (path, name, NULL);

    visit (self, child, FALSE, cancellable);
  }
}

static gboolean
check_folder (const char *path, GError **error)
{
  g_autofree char *reached = hw_host_locate (path);
  g_autofree char *name = g_filename_display_name (path);
  int code = access (reached, R_OK) == 0 ? 0 : errno;

  if (code != 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                 _ ("Cannot look for debug files in “%s”: %s. Check its name and permissions."),
                 name, g_strerror (code));
  return code == 0;
}

HwDebugFolders *
hw_debug_folders_scan (const char *const *folders, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwDebugFolders) self = g_new0 (HwDebugFolders, 1);

  self->files = g_array_new (FALSE, FALSE, sizeof (HwDebugFile));
  g_array_set_clear_func (self->files, clear_file);
  self->shared = g_ptr_array_new_with_free_func (g_free);

  for (; folders != NULL && *folders != NULL; folders++) {
    g_autofree char *path = g_canonicalize_filename (*folders, NULL);

    if (!check_folder (path, error))
      return NULL;
    visit (self, path, TRUE, cancellable);
  }
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
hw_debug_folders_free (HwDebugFolders *self)
{
  g_array_unref (self->files);
  g_ptr_array_unref (self->shared);
  g_free (self);
}

const HwDebugFile *
hw_debug_folders_find (const HwDebugFolders *self, const char *build_id, gboolean needs_code)
{
  const HwDebugFile *best = NULL;

  for (guint i = 0; i < self->files->len; i++) {
    const HwDebugFile *file = &g_array_index (self->files, HwDebugFile, i);

    if (g_strcmp0 (file->build_id, build_id) == 0 && (file->has_code || !needs_code) &&
        (best == NULL || file->level > best->level))
      best = file;
  }
  return best;
}

const HwDebugFile *
hw_debug_folders_find_by_name (const HwDebugFolders *self, const char *name)
{
  for (guint i = 0; *name != '\0' && i < self->files->len; i++) {
    const HwDebugFile *file = &g_array_index (self->files, HwDebugFile, i);
    const char *own = hw_path_get_name (file->path);

    if (g_str_has_prefix (own, name) && (own[strlen (name)] == '\0' || own[strlen (name)] == '.'))
      return file;
  }
  return NULL;
}

const GPtrArray *
hw_debug_folders_list_shared (const HwDebugFolders *self)
{
  return self->shared;
}
