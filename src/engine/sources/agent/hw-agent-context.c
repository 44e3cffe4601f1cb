#include "engine/sources/agent/hw-agent-context.h"

#include "engine/linux/hw-procfs.h"
#include "engine/process/hw-lost-file.h"

#include <unistd.h>

guint32
hw_agent_context_intern_frame (HwAgentContext *self, HwFrameWord word, gint64 time)
{
  gpointer row =
      g_hash_table_lookup (self->modules, GUINT_TO_POINTER (hw_frame_word_module (word)));

  return hw_process_intern_frame (self->process, GPOINTER_TO_UINT (row) - 1, word, time);
}

guint32
hw_agent_context_intern_stack (HwAgentContext *self, const HwFrameWord *frames, guint32 n_frames,
                               guint32 flags, gint64 time)
{
  guint32 stack = HW_NONE;

  if (n_frames > 0 && (flags & HW_SAMPLE_TRUNCATED) != 0)
    stack = hw_builder_intern_marker (self->recording->builder, HW_NAME_TRUNCATED);
  for (guint32 i = n_frames; i-- > 0;)
    stack = hw_symbolizer_extend_stack (self->recording->symbolizer, stack,
                                        hw_agent_context_intern_frame (self, frames[i], time));
  return stack;
}

guint32
hw_agent_context_join_stack (HwAgentContext *self, guint32 tid, guint32 stack,
                             const guint32 *sample_flags)
{
  return self->join != NULL ? self->join (self->joiner, tid, stack, sample_flags) : stack;
}

/* The descriptor is of the loader instead, if that was run with the program as its argument. */
static gboolean
is_program (HwAgentContext *self, const HwModuleRecord *record, const char *path)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", self->program_fd);
  g_autofree char *opened = g_file_read_link (link, NULL);

  return (record->flags & HW_MODULE_PROGRAM) != 0 && opened != NULL &&
         g_str_has_prefix (opened, path);
}

/* Returns a new descriptor of the bytes that came with @record, or -1. */
static int
open_image (const HwModuleRecord *record, const char *path)
{
  gsize start = offsetof (HwModuleRecord, path) + strlen (path) + 1;
  gssize size = (gssize) record->record.size - (gssize) start;

  if ((record->flags & HW_MODULE_WITH_IMAGE) == 0 || size <= 0)
    return -1;
  return hw_mapped_file_from_bytes ((const char *) record + start, size);
}

static int
open_lost_file (gconstpointer data)
{
  const HwLostFile *place = data;
  HwLostFile file;

  return hw_lost_file_find (&file, place->pid, place->start) ? hw_lost_file_open (&file) : -1;
}

gboolean
hw_agent_context_read_module (HwAgentContext *self, const HwModuleRecord *record)
{
  g_autofree char *path = g_strndup (record->path, PATH_MAX);
  char build_id[2 * HW_MAX_BUILD_ID + 1];
  HwModuleFile file = {
    .path = path,
    .build_id = record->build_id_size > 0 ? build_id : NULL,
    .fd = -1,
    .inode = record->inode,
    .size = (gint64) record->size,
    .mtime_ns = (gint64) record->mtime,
  };
  HwLostFile place = { self->process->pid, record->address };
  guint32 row;
  int image;

  if (record->id == 0 || record->id > HW_FRAME_MAX_MODULE ||
      record->build_id_size > HW_MAX_BUILD_ID)
    return FALSE;

  for (gsize i = 0; i < record->build_id_size; i++)
    g_snprintf (build_id + 2 * i, 3, "%02x", record->build_id[i]);
  /* No file at that path is the one that ran. */
  if (hw_procfs_strip_deleted (path))
    file.inode = G_MAXUINT64;
  if (is_program (self, record, path))
    file = (HwModuleFile){ .path = path, .build_id = file.build_id, .fd = self->program_fd };

  image = open_image (record, path);
  if (image >= 0)
    file.fd = image;
  /* Without a build id, what is at that address by now may be another file. */
  file.rescue = file.build_id != NULL ? open_lost_file : NULL;
  file.rescue_data = &place;

  row = hw_symbolizer_add_module (self->recording->symbolizer, &file);
  if (image >= 0)
    close (image);
  g_hash_table_insert (self->modules, GUINT_TO_POINTER (record->id), GUINT_TO_POINTER (row + 1));
  return TRUE;
}
