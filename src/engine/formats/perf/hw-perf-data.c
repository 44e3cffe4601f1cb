/* Follows the records of a perf.data as a recording follows the kernel's, and names its frames with
 * what can be found of its code. */

#include "config.h"

#include "engine/formats/perf/hw-perf.h"

#include "engine/formats/perf/hw-perf-metrics.h"
#include "engine/formats/perf/hw-perf-order.h"
#include "engine/formats/perf/hw-perf-stacks.h"

#include <glib/gi18n.h>

/* `perf record --off-cpu` gives its sums a time at the very end of the range. */
#define LATEST_TIME ((guint64) G_MAXINT64 / 2)
#define MISC_LOST_BY_FILTER (1U << 15)
#define SAMPLES_IN_A_BATCH 4096
#define WAIT_US 50000
#define MAX_LISTED_FILES 3

typedef struct {
  gint64 first, last;
} Life;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwPerfFile file;
  HwSymbolizer *symbolizer;
  HwProcessTable *processes;
  HwPerfKernel *kernel;
  HwPerfStacks *stacks;
  HwPerfMetrics metrics;
  GArray *lives; /* for each thread */
  gint64 time;   /* of the last sample that had one */
  guint64 n_unclaimed;
  /* The same samples may be counted in both ways. */
  guint64 n_lost_by_ring, n_lost_by_event;
} Reader;

gboolean
hw_perf_data_sniff (const char *head, gsize length)
{
  return g_str_has_prefix (head, "PERFILE2") || g_str_has_prefix (head, "2ELIFREP");
}

static guint32
find_thread (Reader *self, HwProcess *process, guint32 tid)
{
  guint32 row = hw_thread_table_get_row (process->threads, tid);

  if (row == self->lives->len) {
    g_array_append_vals (self->lives, &(Life){ self->time }, 1);
    if (tid == 0)
      hw_thread_table_rename (process->threads, tid, "swapper", FALSE);
  }
  g_array_index (self->lives, Life, row).last = self->time;
  return row;
}

static void
add_sample (Reader *self, HwPerfAttr *event, guint64 period, guint32 thread, guint32 stack,
            gboolean truncated)
{
  if (!hw_import_count (self->import, HW_IMPORT_LINES, 1))
    return;
  if (!event->has_metric)
    event->metric = hw_perf_metrics_intern (&self->metrics, event->name, TRUE);
  event->has_metric = TRUE;

  hw_perf_metrics_weigh (&self->metrics, hw_import_sample (self->import, self->time, thread, stack),
                         event->metric, (gint64) MIN (period, G_MAXINT64));
  hw_builder_get_info (self->builder)->truncated_samples += truncated;
  if (hw_builder_count_samples (self->builder) % SAMPLES_IN_A_BATCH == 0)
    hw_symbolizer_apply (self->symbolizer);
}

static gboolean
read_sample (Reader *self, const struct perf_event_header *record)
{
  HwPerfAttr *event = hw_perf_attrs_find (&self->file.attrs, record);
  HwPerfFields sample;
  HwProcess *process;
  gboolean truncated;
  guint32 thread, stack;

  self->n_unclaimed += event == NULL;
  if (event == NULL)
    return TRUE;
  if (!hw_perf_fields_parse (&sample, &event->attr, record))
    return FALSE;

  hw_import_count (self->import, HW_IMPORT_VALUES,
                   sample.chain_length + sample.n_calls + sample.n_counts);
  process = hw_process_table_get (self->processes, sample.pid);
  thread = find_thread (self, process, sample.tid);
  stack = hw_perf_stacks_intern (self->stacks, process, &sample, self->time, &truncated);
  if (sample.n_counts == 0)
    add_sample (self, event, sample.period, thread, stack, truncated);

  /* In a group whose leader samples, each event weighs what it has counted since the last time. */
  for (gsize i = 0; i < sample.n_counts; i++) {
    const guint64 *count = sample.counts + i * sample.count_stride;
    HwPerfCounter *counter = hw_perf_attrs_find_counter (&self->file.attrs, count[sample.count_id]);

    if (counter != NULL && count[0] > counter->count)
      add_sample (self, counter->attr, count[0] - counter->count, thread, stack, truncated);
    if (counter != NULL)
      counter->count = count[0];
  }
  return TRUE;
}

static void
read_task (Reader *self, const struct perf_event_header *record)
{
  guint mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gboolean is_mapping = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
  gconstpointer whole = record;
  const HwCommRecord *name = whole;
  const HwTaskRecord *task = whole;

  hw_import_count (self->import, HW_IMPORT_DEFINITIONS, 1);
  if (is_mapping && mode == PERF_RECORD_MISC_KERNEL)
    hw_perf_kernel_add_mapping (self->kernel, whole);
  else if (!is_mapping ||
           (mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER))
    hw_task_record_apply (record, self->processes, self->time);

  /* A process that was already running has had no exec() to name it. */
  if (record->type == PERF_RECORD_COMM && name->pid == name->tid)
    hw_thread_table_rename_process (hw_process_table_get (self->processes, name->pid)->threads,
                                    hw_builder_intern_string (self->builder, name->name, -1));
  if (record->type == PERF_RECORD_FORK && task->pid != task->parent_pid)
    hw_import_count (self->import, HW_IMPORT_LINKS,
                     hw_address_space_count (
                         hw_process_get_space (hw_process_table_get (self->processes, task->pid))));
  /* Those that have exited stay, since perf may add samples of them at the end. */
  if (hw_process_table_count (self->processes) > HW_MAX_IMPORTED_THREADS)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_THREADS);
}

static gboolean
read_loss (Reader *self, const struct perf_event_header *record)
{
  HwPerfCursor body = { (const guint8 *) (record + 1), record->size - sizeof *record };

  if (record->type == PERF_RECORD_LOST) {
    hw_perf_cursor_read (&body, 8);
    self->n_lost_by_ring += (guint32) hw_perf_cursor_read (&body, 8);
  } else if ((record->misc & MISC_LOST_BY_FILTER) == 0) {
    self->n_lost_by_event += (guint32) hw_perf_cursor_read (&body, 8);
  }
  return !body.failed;
}

static gboolean
read_record (gpointer data, const struct perf_event_header *record, guint64 time)
{
  Reader *self = data;

  switch (record->type) {
  case PERF_RECORD_SAMPLE:
    if (time != 0 && time <= LATEST_TIME)
      self->time = (gint64) time;
    hw_archive_set_time (self->file.archive, self->time);
    return read_sample (self, record);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
  case PERF_RECORD_COMM:
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    if (!hw_task_record_is_whole (record))
      return FALSE;
    read_task (self, record);
    return TRUE;
  case PERF_RECORD_LOST:
  case PERF_RECORD_LOST_SAMPLES:
    return read_loss (self, record);
  case PERF_RECORD_KSYMBOL:
    hw_import_count (self->import, HW_IMPORT_DEFINITIONS, 1);
    return hw_perf_kernel_add_symbol (self->kernel, record);
  case HW_PERF_RECORD_AUXTRACE:
    hw_import_warn (
        self->import,
        _ ("The processor’s trace was left out. “perf inject --itrace” makes samples of it."));
    return TRUE;
  default:
    return hw_perf_file_read_record (&self->file, record);
  }
}

static void
warn_of_missing (Reader *self)
{
  const GPtrArray *paths = hw_archive_list_missing (self->file.archive);
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (paths->len, MAX_LISTED_FILES); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", (const char *) paths->pdata[i]);
  if (paths->len > MAX_LISTED_FILES)
    g_string_append (list, ", …");
  if (paths->len > 0)
    hw_import_warn (
        self->import,
        ngettext (
            "Functions in %u file are shown by address, because the build that was recorded is not here: %s. Bring it along with “perf archive”, or open the output of “perf script” from the machine that recorded it.",
            "Functions in %u files are shown by address, because the builds that were recorded are not here: %s. Bring them along with “perf archive”, or open the output of “perf script” from the machine that recorded them.",
            paths->len),
        paths->len, list->str);
}

static void
finish (Reader *self)
{
  HwInfo *info = hw_builder_get_info (self->builder);
  GCancellable *cancellable = hw_input_get_cancellable (self->file.input);

  hw_process_table_remove_all (self->processes);
  while (!hw_import_has_failed (self->import) && !g_cancellable_is_cancelled (cancellable) &&
         !hw_symbolizer_wait (self->symbolizer, WAIT_US))
    continue;

  /* As in other imports, a thread lasts from its first sample to its last. */
  for (guint i = 0; i < self->lives->len; i++) {
    HwThread *thread = hw_builder_edit (self->builder, HW_TABLE_THREADS, i);
    const Life *life = &g_array_index (self->lives, Life, i);

    thread->start = hw_import_note_time (self->import, HW_NONE, MIN (life->first, life->last));
    thread->end = hw_import_note_time (self->import, HW_NONE, MAX (life->first, life->last));
  }

  hw_perf_metrics_finish (&self->metrics);
  hw_perf_stacks_finish (self->stacks);
  warn_of_missing (self);
  if (self->n_unclaimed > 0)
    hw_import_warn (self->import,
                    ngettext ("Skipped %llu sample of an event that the file does not declare.",
                              "Skipped %llu samples of events that the file does not declare.",
                              self->n_unclaimed),
                    (unsigned long long) self->n_unclaimed);
  info->lost_samples = (gint64) MAX (self->n_lost_by_ring, self->n_lost_by_event);
  info->untimed = self->time == 0;
}

HwProfile *
hw_perf_data_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "perf-data");
  HwBuilder *builder = hw_import_get_builder (import);
  g_autoptr (HwSymbolizer) symbolizer = hw_symbolizer_new (builder);
  g_autoptr (GArray) lives = g_array_new (FALSE, FALSE, sizeof (Life));
  Reader self = { import, builder, .symbolizer = symbolizer, .metrics = { import },
                  .lives = lives };

  hw_perf_file_open (&self.file, import, input);
  hw_symbolizer_set_debug_folders (
      symbolizer, (const char *const[]){ HW_SYSTEM_DEBUG_FOLDER,
                                         hw_archive_get_cache (self.file.archive), NULL });
  self.processes = hw_process_table_new_archived (builder, symbolizer, self.file.archive);
  self.kernel = hw_perf_kernel_new (import, self.file.archive);
  self.stacks = hw_perf_stacks_new (&self.file, symbolizer, self.kernel);

  hw_perf_read_in_order (&self.file, read_record, &self);
  finish (&self);

  hw_perf_stacks_free (self.stacks);
  hw_perf_kernel_free (self.kernel);
  hw_process_table_free (self.processes);
  hw_perf_file_clear (&self.file);
  return hw_import_finish (import, error);
}
