#include "config.h"

#include "engine/record/alloc/hw-alloc-reader.h"
#include "engine/record/calls/hw-call-reader.h"
#include "engine/record/hw-agent-reader-private.h"
#include "engine/record/managed/hw-event-reader.h"
#include "engine/record/managed/hw-managed-reader.h"
#include "engine/record/managed/hw-silent-runtime.h"
#include "engine/record/managed/hw-wall-reader.h"
#include "engine/record/remote/hw-process-facts.h"
#include "engine/record/remote/hw-remote-file.h"
#include "engine/record/wait/hw-wait-reader.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

static const HwAgentPart *const parts[HW_MAX_AGENT_PARTS + 1] = {
  &hw_managed_part, &hw_wall_part,  &hw_event_part, &hw_silent_runtime_part,
  &hw_call_part,    &hw_alloc_part, &hw_wait_part,  NULL,
};

gpointer
hw_agent_reader_get_part (HwAgentReader *self, const HwAgentPart *part)
{
  for (gsize i = 0; parts[i] != NULL; i++) {
    if (parts[i] == part)
      return self->parts[i];
  }
  return NULL;
}

guint32
hw_agent_reader_intern_frame (HwAgentReader *self, HwFrameWord word, gint64 time)
{
  guint32 module = hw_frame_word_module (word);
  gpointer row;

  if (hw_frame_word_is_absolute (word) || module == HW_FRAME_METHOD_MODULE)
    return hw_managed_reader_intern_frame (self, word, time);

  row = g_hash_table_lookup (self->modules, GUINT_TO_POINTER (module));
  return hw_symbolizer_get_frame (self->recording->symbolizer, GPOINTER_TO_UINT (row) - 1,
                                  hw_frame_word_offset (word));
}

guint32
hw_agent_reader_intern_stack (HwAgentReader *self, const HwFrameWord *frames, guint32 n_frames,
                              guint32 flags, gint64 time)
{
  guint32 stack = HW_NONE;

  if (n_frames > 0 && (flags & HW_SAMPLE_TRUNCATED) != 0)
    stack = hw_recording_intern_marker (self->recording, HW_NAME_TRUNCATED);
  for (guint32 i = n_frames; i-- > 0;)
    stack = hw_symbolizer_extend_stack (self->recording->symbolizer, stack,
                                        hw_agent_reader_intern_frame (self, frames[i], time));
  return stack;
}

/* The descriptor is of the loader instead, if that was run with the program as its argument. */
static gboolean
is_program (HwAgentReader *self, const HwModuleRecord *record, const char *path)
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
  return hw_remote_file_from_bytes ((const char *) record + start, size);
}

static gboolean
read_module (HwAgentReader *self, const HwModuleRecord *record)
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
  guint32 row;
  int image;

  if (record->id == 0 || record->id > HW_FRAME_MAX_MODULE ||
      record->build_id_size > HW_MAX_BUILD_ID)
    return FALSE;

  for (gsize i = 0; i < record->build_id_size; i++)
    g_snprintf (build_id + 2 * i, 3, "%02x", record->build_id[i]);
  /* No file at that path is the one that ran. */
  if (hw_process_strip_deleted (path))
    file.inode = G_MAXUINT64;
  if (is_program (self, record, path))
    file = (HwModuleFile){ .path = path, .build_id = file.build_id, .fd = self->program_fd };

  image = open_image (record, path);
  if (image >= 0)
    file.fd = image;

  row = hw_symbolizer_add_module (self->recording->symbolizer, &file);
  if (image >= 0)
    close (image);
  g_hash_table_insert (self->modules, GUINT_TO_POINTER (record->id), GUINT_TO_POINTER (row + 1));
  return TRUE;
}

static gboolean
read_notice (HwAgentReader *self, const HwTextRecord *record)
{
  HwRecording *recording = self->recording;
  const char *cause = g_strerror ((int) (record->detail % 256));

  switch (record->number) {
  case HW_NOTICE_NO_TIMER:
    hw_recording_say (recording, HW_MESSAGE_WARNING,
                      _ ("Some threads of “%s” got no CPU timer: %s. Raise “ulimit -i”."),
                      self->name, cause);
    return TRUE;
  case HW_NOTICE_NO_PERF:
    hw_recording_say (
        recording, HW_MESSAGE_INFO,
        _ ("Some threads of “%s” got no perf clock (%s), and were sampled at the kernel’s tick."),
        self->name, cause);
    return TRUE;
  case HW_NOTICE_NO_MEMORY:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("Some threads of “%s” were not sampled, because it had no memory to spare. Raise “ulimit -v”."),
        self->name);
    return TRUE;
  case HW_NOTICE_32_BIT:
    hw_builder_get_info (recording->builder)->lacks_data = TRUE;
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("“%s” is a 32-bit program, of which only CPU time, waiting time and allocations can be recorded. Build it for x86-64 to use the other modes."),
        self->name);
    return TRUE;
  case HW_NOTICE_TOO_MANY_MODULES:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("“%s” loaded more than %u libraries. Code in the later ones has no names."), self->name,
        record->detail);
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean
pass_to_part (HwAgentReader *self, const HwRecord *record)
{
  for (gsize i = 0; parts[i] != NULL; i++) {
    if (self->parts[i] != NULL && parts[i]->read != NULL && record->type >= parts[i]->first_type &&
        record->type <= parts[i]->last_type)
      return parts[i]->read (self->parts[i], record);
  }
  return FALSE;
}

static gboolean
read_record (gpointer data, const HwRecord *record)
{
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_THREAD_NAME:
    return record->size > sizeof (HwTextRecord) && hw_agent_reader_read_thread_name (data, whole);
  case HW_RECORD_NOTICE:
    return record->size > sizeof (HwTextRecord) && read_notice (data, whole);
  case HW_RECORD_MODULE:
    return record->size > sizeof (HwModuleRecord) && read_module (data, whole);
  case HW_RECORD_THREAD_START:
  case HW_RECORD_THREAD_END:
  case HW_RECORD_THREAD_CLOCK:
    return record->size == sizeof (HwThreadRecord) && hw_agent_reader_read_thread (data, whole);
  case HW_RECORD_SAMPLE:
    return record->size >= sizeof (HwSampleRecord) && hw_agent_reader_read_sample (data, whole);
  default:
    return pass_to_part (data, record);
  }
}

HwAgentReader *
hw_agent_reader_new (HwRecording *recording, const HwAgentMemory *memory, guint32 pid,
                     const char *name, int program_fd, const HwAgentReader *previous)
{
  HwAgentReader *self = g_new0 (HwAgentReader, 1);
  HwProcessInfo process = { pid, hw_builder_intern_string (recording->builder, name, -1) };

  self->recording = recording;
  self->memory = *memory;
  self->name = hw_builder_get_string (recording->builder, process.name);
  self->program_fd = program_fd;
  self->modules = g_hash_table_new (NULL, NULL);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, hw_agent_thread_free);
  self->thread_rows = g_hash_table_new (NULL, NULL);
  self->first.row = HW_NONE;

  if (previous != NULL) {
    self->cpu = previous->cpu;
    self->in_step_cpu = previous->in_step_cpu;
    self->first.cpu = previous->first.cpu;
  }

  /* The moment between fork() and exec() does not deserve a lane of its own. */
  if (previous != NULL && previous->n_samples == 0 && recording->cpu_metric != HW_NONE) {
    self->process = previous->process;
    self->first.row = previous->first.row;
    *(HwProcessInfo *) hw_builder_edit (recording->builder, HW_TABLE_PROCESSES, self->process) =
        process;
  } else {
    self->process = hw_builder_add (recording->builder, HW_TABLE_PROCESSES, &process);
  }

  for (gsize i = 0; parts[i] != NULL; i++)
    self->parts[i] = parts[i]->create (self);
  return self;
}

void
hw_agent_reader_free (HwAgentReader *self)
{
  for (gsize i = 0; parts[i] != NULL; i++)
    g_clear_pointer (&self->parts[i], parts[i]->free);
  if (self->program_fd >= 0)
    close (self->program_fd);
  g_hash_table_unref (self->modules);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->thread_rows);
  hw_agent_memory_unmap (&self->memory);
  g_free (self);
}

static void
count_lost_samples (HwAgentReader *self)
{
  guint64 reported = __atomic_load_n (&self->memory.shared->lost_samples, __ATOMIC_RELAXED);

  if (reported <= (guint64) self->n_lost || reported > G_MAXUINT32)
    return;

  hw_builder_get_info (self->recording->builder)->lost_samples += (gint64) reported - self->n_lost;
  self->n_lost = (gint64) reported;
  hw_recording_say (
      self->recording, HW_MESSAGE_WARNING,
      _ ("Samples of “%s” were lost because its buffer was full. Their time is under [unsampled]. Use a larger buffer or a longer interval."),
      self->name);
}

static void
report_damage (HwAgentReader *self)
{
  hw_builder_get_info (self->recording->builder)->lacks_data = TRUE;
  hw_recording_say (
      self->recording, HW_MESSAGE_WARNING,
      _ ("“%s” overwrote the memory that it shares with Hotwick, so its later samples are missing. Look for a wild pointer."),
      self->name);
}

static void
drain (HwAgentReader *self, HwRecord *scratch, gboolean last)
{
  guint32 version = hw_agent_memory_get_version (&self->memory);
  gboolean was_working = self->first_tid != 0;

  if (self->memory.damaged)
    return;

  if (version == HW_WIRE_VERSION) {
    self->recording->has_data = TRUE;
    for (gsize i = 0; parts[i] != NULL; i++) {
      if (self->parts[i] != NULL && parts[i]->peek != NULL)
        parts[i]->peek (self->parts[i], last);
    }
    hw_agent_memory_drain (&self->memory, last, scratch, read_record, self);
    for (gsize i = 0; parts[i] != NULL && !self->memory.damaged; i++) {
      if (self->parts[i] != NULL && parts[i]->drain != NULL)
        parts[i]->drain (self->parts[i], last);
    }
  } else if (was_working) {
    self->memory.damaged = TRUE;
  } else if (version != 0) {
    hw_recording_fail_to_register (
        self->recording,
        _ ("Cannot profile “%s”: it loaded an agent of version %u, and this Hotwick needs version %u. Reinstall Hotwick, and take any other copy out of LD_PRELOAD."),
        self->name, version, HW_WIRE_VERSION);
    return;
  }

  if (self->memory.damaged)
    report_damage (self);
  else
    count_lost_samples (self);
}

void
hw_agent_reader_drain (HwAgentReader *self, HwRecord *scratch)
{
  hw_agent_reader_read_clocks (self);
  drain (self, scratch, FALSE);
  hw_agent_reader_settle_ticks (self, FALSE);
}

void
hw_agent_reader_look (HwAgentReader *self, HwRecord *scratch, HwSleepers *sleepers)
{
  if (self->memory.damaged || hw_agent_memory_get_version (&self->memory) != HW_WIRE_VERSION)
    return;

  /* New threads and a JIT's new code have to be known first. */
  hw_agent_memory_drain (&self->memory, FALSE, scratch, read_record, self);
  if (self->memory.damaged)
    report_damage (self);
  else
    hw_wait_reader_look (self, sleepers);
}

void
hw_agent_reader_finish (HwAgentReader *self, HwRecord *scratch, gint64 end)
{
  guint64 exit_time = __atomic_load_n (&self->memory.shared->exit_time, __ATOMIC_ACQUIRE);
  guint64 exit_cpu = __atomic_load_n (&self->memory.shared->exit_cpu, __ATOMIC_RELAXED);

  drain (self, scratch, TRUE);
  hw_agent_reader_settle_ticks (self, TRUE);
  if (exit_time != 0 && !self->memory.damaged) {
    end = hw_recording_convert_time (self->recording, exit_time);
    hw_agent_reader_account_remainder (self, exit_cpu, end);
  } else if (self->recording->options->pid != 0 && !self->memory.damaged) {
    hw_agent_reader_account_remainder (self, exit_cpu, hw_recording_now (self->recording));
  } else if (!self->memory.damaged) {
    hw_agent_reader_account_remainder (self, (guint64) self->clock,
                                       end >= 0 ? end : hw_recording_now (self->recording));
  }
  hw_wait_reader_end_threads (self, end >= 0 ? end : hw_recording_now (self->recording));
  if (end >= 0)
    hw_agent_reader_end_threads (self, end);
}

HwHandover
hw_agent_reader_hand_over (HwAgentReader *self, HwRecord *scratch, gint64 time, guint64 cpu)
{
  gboolean is_spare;

  hw_agent_reader_finish (self, scratch, time);
  hw_agent_reader_account_remainder (self, cpu, time);

  /* As in hw_agent_reader_new(). */
  is_spare = self->first.row == HW_NONE ||
             (self->n_samples == 0 && self->recording->cpu_metric != HW_NONE);
  return (HwHandover){ MAX (self->cpu, (gint64) MIN (cpu, G_MAXINT64)),
                       is_spare ? self->process : HW_NONE, is_spare ? self->first.row : HW_NONE };
}

void
hw_agent_reader_skip_cpu (HwAgentReader *self, gint64 cpu)
{
  self->cpu = MAX (self->cpu, cpu);
  if (cpu > 0)
    self->first.cpu = cpu;
}
