#include "config.h"

#include "engine/process/hw-listed-code.h"

#include "engine/linux/hw-clock.h"
#include "engine/process/hw-jit-files.h"
#include "engine/process/hw-jitdump.h"
#include "engine/process/hw-perf-map.h"

#include <glib/gi18n.h>

#define READ_INTERVAL G_GINT64_CONSTANT (10000000)
#define LONGEST_SEARCH_INTERVAL G_GINT64_CONSTANT (1000000000)
/* Stretches grow with the time that has passed, so an hour has only about a thousand. */
#define SHORTEST_STRETCH G_GINT64_CONSTANT (10000000)
#define STRETCHES_PER_PAST 128

/* A frame that is waiting for its last name. */
typedef struct {
  guint64 address;
  gconstpointer code; /* as far as was known */
  gint64 first, last; /* the times of its samples */
  guint32 frame;
} Unsettled;

struct _HwListedCode {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  guint32 pid;
  HwJitFiles *files;
  gboolean is_live; /* the files may still grow */
  gint64 origin;

  HwPerfMap *map; /* either may be NULL */
  HwJitdump *dump;
  gint64 next_read; /* these two are by CLOCK_MONOTONIC */
  gint64 next_search;
  gint64 search_interval;
  GHashTable *frames; /* by the name in the perf map */

  GQueue unsettled;    /* the oldest first */
  GHashTable *stretch; /* the last of those, by address */
  gint64 first_time;
  gint64 stretch_end;
};

HwListedCode *
hw_listed_code_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint32 pid,
                    const HwArchive *archive, gint64 origin)
{
  const HwInfo *info = hw_builder_get_info (builder);
  HwListedCode *self = g_new (HwListedCode, 1);

  *self = (HwListedCode){
    .builder = builder,
    .symbolizer = symbolizer,
    .pid = pid,
    .files = hw_jit_files_new (pid, archive, info->started_at, info->folder),
    .is_live = archive == NULL,
    .origin = origin,
    .search_interval = READ_INTERVAL,
    .frames = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .stretch = g_hash_table_new (g_int64_hash, g_int64_equal),
    .first_time = -1,
  };
  if (archive != NULL) {
    FILE *file = hw_jit_files_open_perf_map (self->files);

    if (file != NULL)
      hw_perf_map_read (self->map = hw_perf_map_new (file), TRUE);
  }
  return self;
}

void
hw_listed_code_free (HwListedCode *self)
{
  hw_jit_files_free (self->files);
  g_clear_pointer (&self->map, hw_perf_map_free);
  g_clear_pointer (&self->dump, hw_jitdump_free);
  g_hash_table_unref (self->frames);
  g_hash_table_unref (self->stretch);
  g_queue_clear_full (&self->unsettled, g_free);
  g_free (self);
}

void
hw_listed_code_note_jitdump (HwListedCode *self, const char *path)
{
  FILE *file = self->dump == NULL ? hw_jit_files_open_jitdump (self->files, path) : NULL;

  if (file == NULL)
    return;
  self->dump = hw_jitdump_new (file);
  self->next_read = 0;
  if (!self->is_live)
    hw_jitdump_read (self->dump, G_MAXINT64 - 1, TRUE);
}

static guint32
look_in_map (HwListedCode *self, guint64 address)
{
  const char *name = self->map != NULL ? hw_perf_map_find (self->map, address) : NULL;
  gpointer known = name != NULL ? g_hash_table_lookup (self->frames, name) : NULL;

  if (name != NULL && known == NULL) {
    known = GUINT_TO_POINTER (1 + hw_jit_name_intern_frame (&(HwJitName){ name }, self->builder,
                                                            hw_perf_map_has_java (self->map)));
    g_hash_table_insert (self->frames, g_strdup (name), known);
  }
  return GPOINTER_TO_UINT (known) - 1;
}

guint32
hw_listed_code_find_known (HwListedCode *self, guint64 address, gint64 time)
{
  HwJitName name;

  if (self->dump != NULL && hw_jitdump_find (self->dump, address, self->origin + time, &name))
    return hw_jit_name_intern_frame (&name, self->builder, FALSE);
  return look_in_map (self, address);
}

static void
settle (HwListedCode *self, gint64 until)
{
  const Unsettled *oldest;

  while ((oldest = g_queue_peek_head (&self->unsettled)) != NULL && oldest->last < until) {
    guint32 frame = hw_listed_code_find_known (self, oldest->address,
                                               oldest->first + (oldest->last - oldest->first) / 2);

    if (frame != HW_NONE) {
      HwFrame named = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);

      *(HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, oldest->frame) = named;
    }
    if (g_hash_table_lookup (self->stretch, oldest) == oldest)
      g_hash_table_remove (self->stretch, oldest);
    g_free (g_queue_pop_head (&self->unsettled));
  }
}

static void
read_files (HwListedCode *self, gboolean is_final)
{
  gint64 now = hw_clock_read (CLOCK_MONOTONIC);
  FILE *file;

  if (now >= self->next_search || is_final) {
    hw_listed_code_note_jitdump (self, NULL);
    self->next_search = now + self->search_interval;
    self->search_interval = MIN (2 * self->search_interval, LONGEST_SEARCH_INTERVAL);
  }
  /* Java writes its map anew each time, so in the end it is read from the start. */
  if ((self->map == NULL || is_final) && (file = hw_jit_files_open_perf_map (self->files))) {
    g_clear_pointer (&self->map, hw_perf_map_free);
    self->map = hw_perf_map_new (file);
  }

  if (self->map != NULL)
    hw_perf_map_read (self->map, is_final);
  if (self->dump != NULL) {
    hw_jitdump_read (self->dump, now, is_final);
    settle (self, is_final ? G_MAXINT64 : hw_jitdump_get_time (self->dump) - self->origin);
  }
  self->next_read = now + READ_INTERVAL;
}

static guint32
find_unsettled (HwListedCode *self, guint64 address, gint64 time)
{
  HwJitName name;
  gconstpointer code = hw_jitdump_find (self->dump, address, self->origin + time, &name);
  Unsettled *row;
  HwFrame frame;
  guint32 model;

  if (self->first_time < 0)
    self->first_time = time;
  if (time >= self->stretch_end) {
    g_hash_table_remove_all (self->stretch);
    self->stretch_end =
        time + MAX (SHORTEST_STRETCH, (time - self->first_time) / STRETCHES_PER_PAST);
  }
  if ((row = g_hash_table_lookup (self->stretch, &address)) != NULL && row->code == code) {
    row->last = MAX (row->last, time);
    return row->frame;
  }

  if ((model = hw_listed_code_find_known (self, address, time)) == HW_NONE)
    model = hw_symbolizer_get_frame (self->symbolizer, HW_NONE, address);
  frame = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, model);
  row = g_new (Unsettled, 1);
  *row = (Unsettled){ address, code, time, time,
                      hw_builder_add (self->builder, HW_TABLE_FRAMES, &frame) };
  g_queue_push_tail (&self->unsettled, row);
  g_hash_table_add (self->stretch, row);
  return row->frame;
}

guint32
hw_listed_code_find (HwListedCode *self, guint64 address, gint64 time)
{
  if (self->is_live && hw_clock_read (CLOCK_MONOTONIC) >= self->next_read)
    read_files (self, FALSE);
  if (self->is_live && self->dump != NULL &&
      self->origin + time >= hw_jitdump_get_time (self->dump))
    return find_unsettled (self, address, time);
  return hw_listed_code_find_known (self, address, time);
}

void
hw_listed_code_finish (HwListedCode *self)
{
  if (self->is_live)
    read_files (self, TRUE);
  self->is_live = FALSE;

  if (self->map != NULL && hw_perf_map_is_damaged (self->map))
    hw_builder_add_message (
        self->builder, HW_MESSAGE_WARNING, 0,
        _ ("The perf map of process %u is damaged or too large, so some of its code has no names."),
        self->pid);
  if (self->dump != NULL && hw_jitdump_is_damaged (self->dump))
    hw_builder_add_message (
        self->builder, HW_MESSAGE_WARNING, 0,
        _ ("The jitdump of process %u is damaged or too large, so some of its code has no names, or those of the code that it replaced."),
        self->pid);
}
