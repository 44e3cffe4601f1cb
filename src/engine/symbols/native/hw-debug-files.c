#include "config.h"

#include "engine/symbols/native/hw-debug-files.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"

#include <elfutils/libdwelf.h>
#include <glib/gi18n.h>
#include <lzma.h>
#include <string.h>

#define MAX_MINI_SIZE (256 << 20)

/* Takes @path. The file must have @build_id, or, if that is NULL, @crc. */
static HwElf *
open_checked (char *path, const char *build_id, guint32 crc)
{
  g_autoptr (HwElf) file = hw_elf_new (hw_image_open (path, -1, NULL), NULL);

  g_free (path);
  if (file == NULL)
    return NULL;
  if (build_id != NULL ? g_strcmp0 (file->build_id, build_id) != 0
                       : lzma_crc32 (file->image->data, file->image->size, 0) != crc)
    return NULL;
  return g_steal_pointer (&file);
}

HwElf *
hw_debug_files_find_by_id (const char *id, const char *const *folders)
{
  HwElf *file = NULL;

  if (id == NULL || strlen (id) <= 2)
    return NULL;
  for (; file == NULL && *folders != NULL; folders++) {
    file = open_checked (g_strdup (*folders), id, 0);
    if (file == NULL)
      file = open_checked (g_strdup_printf ("%s/.build-id/%.2s/%s.debug", *folders, id, id + 2), id,
                           0);
    /* As debuginfod's cache is laid out. */
    if (file == NULL)
      file = open_checked (g_build_filename (*folders, id, "debuginfo", NULL), id, 0);
    /* As perf's is. */
    if (file == NULL)
      file = open_checked (g_strdup_printf ("%s/.build-id/%.2s/%s/debug", *folders, id, id + 2), id,
                           0);
  }
  return file;
}

static char *
get_real_folder (const HwElf *file)
{
  g_autofree char *real = hw_host_resolve (file->image->path);

  return g_path_get_dirname (real != NULL ? real : file->image->path);
}

static HwElf *
find_by_link (HwElf *module, const char *const *folders)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_free);
  GElf_Word crc;
  const char *link = dwelf_elf_gnu_debuglink (module->elf, &crc);
  char *home;

  if (link == NULL || module->image->path == NULL)
    return NULL;

  home = get_real_folder (module);
  g_ptr_array_add (places, home);
  g_ptr_array_add (places, g_build_filename (home, ".debug", NULL));
  for (; *folders != NULL; folders++)
    g_ptr_array_add (places, g_build_filename (*folders, home, NULL));

  for (guint i = 0; i < places->len; i++) {
    g_autoptr (HwElf) file =
        open_checked (g_build_filename (places->pdata[i], link, NULL), module->build_id, crc);

    /* A link often has the module's own name, and so leads back to it first. */
    if (file != NULL && file->image->inode != module->image->inode)
      return g_steal_pointer (&file);
  }
  return NULL;
}

HwElf *
hw_debug_files_find (HwElf *module, const char *const *folders)
{
  HwElf *file = hw_debug_files_find_by_id (module->build_id, folders);

  return file != NULL ? file : find_by_link (module, folders);
}

/* The section holds a file name and then a build id. Returns the id as new text, or NULL. */
static char *
read_shared_id (HwElf *debug)
{
  HwSection section;
  Elf_Data *data;
  gsize skip;

  if (!hw_elf_find_section (debug, ".gnu_debugaltlink", &section) ||
      (data = hw_section_get_data (&section)) == NULL)
    return NULL;
  skip = strnlen (data->d_buf, data->d_size) + 1;
  return skip < data->d_size ? hw_format_hex ((guint8 *) data->d_buf + skip, data->d_size - skip)
                             : NULL;
}

HwElf *
hw_debug_files_download (const char *build_id, const char *name, HwDownloads *downloads,
                         char **cache, GError **error)
{
  g_autofree char *path = hw_downloads_fetch (downloads, name, build_id, error);
  g_autofree char *shared_id = NULL;
  HwElf *file;

  if (path == NULL)
    return NULL;
  if ((file = open_checked (g_strdup (path), build_id, 0)) == NULL) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_DAMAGED, _ ("The server sent another file"));
    return NULL;
  }

  if ((shared_id = read_shared_id (file)) != NULL)
    g_free (hw_downloads_fetch (downloads, name, shared_id, error));
  *cache = g_canonicalize_filename ("../..", path);
  return file;
}

HwElf *
hw_debug_files_find_shared (HwElf *debug, const char *link, const char *build_id,
                            const char *const *folders)
{
  g_autofree char *home = NULL;
  HwElf *file = hw_debug_files_find_by_id (build_id, folders);

  if (file != NULL || debug->image->path == NULL)
    return file;
  home = g_path_is_absolute (link) ? g_strdup ("/") : get_real_folder (debug);
  return open_checked (g_build_filename (home, link, NULL), build_id, 0);
}

GStrv
hw_debug_files_list_packages (const HwElf *module, const HwElf *debug, const char *const *folders)
{
  const char *paths[] = { module->image->path, debug != module ? debug->image->path : NULL };
  GPtrArray *list = g_ptr_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autofree char *real = paths[i] != NULL ? hw_host_resolve (paths[i]) : NULL;

    if (paths[i] == NULL)
      continue;
    g_ptr_array_add (list, g_strconcat (paths[i], ".dwp", NULL));
    if (real != NULL && !g_str_equal (real, paths[i]))
      g_ptr_array_add (list, g_strconcat (real, ".dwp", NULL));
  }
  for (; *folders != NULL; folders++) {
    if (g_str_has_suffix (*folders, ".dwp"))
      g_ptr_array_add (list, g_strdup (*folders));
    else if (paths[0] != NULL)
      g_ptr_array_add (list, g_strconcat (*folders, paths[0], ".dwp", NULL));
  }
  g_ptr_array_add (list, NULL);
  return (GStrv) g_ptr_array_free (list, FALSE);
}

HwElf *
hw_debug_files_unpack_mini (HwElf *module)
{
  lzma_stream stream = LZMA_STREAM_INIT;
  g_autofree guint8 *bytes = NULL;
  gsize size = 0;
  HwSection section;
  Elf_Data *data;
  lzma_ret result;

  if (!hw_elf_find_section (module, ".gnu_debugdata", &section) ||
      (data = hw_section_get_data (&section)) == NULL)
    return NULL;

  result = lzma_stream_decoder (&stream, MAX_MINI_SIZE, 0);
  stream.next_in = data->d_buf;
  stream.avail_in = data->d_size;
  while (result == LZMA_OK && size < MAX_MINI_SIZE) {
    gsize room = MIN (2 * (size + data->d_size), MAX_MINI_SIZE);

    bytes = g_realloc (bytes, room);
    stream.next_out = bytes + size;
    stream.avail_out = room - size;
    result = lzma_code (&stream, LZMA_FINISH);
    size = stream.total_out;
  }
  lzma_end (&stream);

  if (result != LZMA_STREAM_END)
    return NULL;
  return hw_elf_new (hw_image_new_take (g_steal_pointer (&bytes), size), NULL);
}
