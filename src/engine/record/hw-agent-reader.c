#include "config.h"

#include "engine/record/hw-agent-reader.h"

#include "wire/hw-records.h"

#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unsampled time beyond this has a cause that the user should hear of. */
#define NOTABLE_GAP (200 * HW_MILLISECOND)
#define DELETED_SUFFIX " (deleted)"

typedef struct {
  guint32 row;
  gint64 cpu;     /* accounted for up to here */
  GArray *stacks; /* the last sample's, for each depth from the root */
} Thread;

struct _HwAgentReader {
  HwRecording *recording;
  HwAgentMemory memory;
  guint32 process;
  const char *name;
  int program_fd;

  GHashTable *modules; /* the agent's number → row + 1 */
  GHashTable *threads; /* the living ones, by id */
  Thread first;        /* its row and CPU time so far, which it takes through exec() */
  guint32 first_tid;

  gint64 cpu;
  gint64 n_samples;
  gint64 n_lost;
};

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_array_unref (thread->stacks);
  g_free (thread);
}

static HwThread *
edit_thread (HwAgentReader *self, const Thread *thread)
{
  return hw_builder_edit (self->recording->builder, HW_TABLE_THREADS, thread->row);
}

static Thread *
intern_thread (HwAgentReader *self, guint32 tid)
{
  Thread *thread = g_hash_table_lookup (self->threads, GUINT_TO_POINTER (tid));
  HwThread row = {
    .start = hw_recording_now (self->recording), .end = -1, .process = self->process, .tid = tid
  };

  if (thread != NULL)
    return thread;

  thread = g_new (Thread, 1);
  *thread = self->first_tid == 0 ? self->first : (Thread){ .row = HW_NONE };
  thread->stacks = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (thread->row == HW_NONE)
    thread->row = hw_builder_add (self->recording->builder, HW_TABLE_THREADS, &row);
  else
    edit_thread (self, thread)->end = -1;

  if (self->first_tid == 0) {
    self->first_tid = tid;
    self->first.row = thread->row;
  }
  g_hash_table_insert (self->threads, GUINT_TO_POINTER (tid), thread);
  return thread;
}

/* Moves the thread's account up to @cpu, and returns by how much. */
static gint64
advance (HwAgentReader *self, Thread *thread, gint64 cpu)
{
  gint64 step = MAX (cpu - thread->cpu, 0);

  thread->cpu += step;
  self->cpu += step;
  if (thread->row == self->first.row)
    self->first.cpu = thread->cpu;
  return step;
}

static void
warn_of_gap (HwAgentReader *self)
{
  if (self->memory.shared->lost_samples == 0)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _("Part of “%s” ran without being sampled, and its time is under [unsampled]. It started threads, or blocked or took over SIGURG, without going through the C library."),
           self->name);
}

static void
account_gap (HwAgentReader *self, Thread *thread, gint64 time, gint64 cpu, gboolean expected)
{
  gint64 interval = self->memory.settings.interval;
  gint64 gap = advance (self, thread, cpu);

  hw_recording_add_unsampled (self->recording, time, thread->row, gap);
  if (!expected && gap > NOTABLE_GAP + 4 * interval)
    warn_of_gap (self);
}

/* Nothing can have used more CPU time than the machine has had since it started. */
static gboolean
is_plausible_cpu (HwAgentReader *self, guint64 cpu)
{
  return cpu <= (guint64) (self->recording->origin + hw_recording_now (self->recording));
}

static gboolean
read_thread (HwAgentReader *self, const HwThreadRecord *record)
{
  gint64 time = hw_recording_convert_time (self->recording, record->time);
  Thread *thread;

  if (record->tid == 0 || !is_plausible_cpu (self, record->cpu))
    return FALSE;

  thread = intern_thread (self, record->tid);
  if (record->record.type == HW_RECORD_THREAD_CLOCK) {
    advance (self, thread, (gint64) record->cpu);
  } else if (record->record.type == HW_RECORD_THREAD_START) {
    HwThread *row = edit_thread (self, thread);

    row->start = MIN (row->start, time);
    account_gap (self, thread, time, (gint64) record->cpu, TRUE);
  } else {
    HwThread *row = edit_thread (self, thread);

    row->start = MIN (row->start, time);
    row->end = time;
    account_gap (self, thread, time, (gint64) record->cpu, FALSE);
    g_hash_table_remove (self->threads, GUINT_TO_POINTER (record->tid));
  }
  return TRUE;
}

static guint32
intern_frame (HwAgentReader *self, HwFrameWord word)
{
  gpointer row =
      g_hash_table_lookup (self->modules, GUINT_TO_POINTER (hw_frame_word_module (word)));

  return hw_symbolizer_get_frame (self->recording->symbolizer, GPOINTER_TO_UINT (row) - 1,
                                  hw_frame_word_offset (word));
}

static guint32
intern_stack (HwAgentReader *self, Thread *thread, const HwSampleRecord *record)
{
  guint32 stack = HW_NONE;

  if (record->n_kept > 0)
    stack = g_array_index (thread->stacks, guint32, record->n_kept - 1);
  else if ((record->thread.flags & HW_SAMPLE_TRUNCATED) != 0)
    stack = hw_recording_intern_marker (self->recording, HW_NAME_TRUNCATED);

  g_array_set_size (thread->stacks, record->n_kept + record->n_frames);
  for (guint32 i = 0; i < record->n_frames; i++) {
    guint32 frame = intern_frame (self, record->frames[record->n_frames - 1 - i]);

    stack = hw_builder_intern_stack (self->recording->builder, stack, frame);
    g_array_index (thread->stacks, guint32, record->n_kept + i) = stack;
  }
  return stack;
}

static gboolean
read_sample (HwAgentReader *self, const HwSampleRecord *record)
{
  gint64 time = hw_recording_convert_time (self->recording, record->thread.time);
  guint64 depth = (guint64) record->n_kept + record->n_frames;
  gint64 cpu = (gint64) record->thread.cpu;
  Thread *thread;

  if (record->thread.record.size != sizeof *record + record->n_frames * sizeof (HwFrameWord) ||
      depth == 0 || depth > self->memory.settings.depth || record->thread.tid == 0 ||
      !is_plausible_cpu (self, record->thread.cpu) || record->weight > record->thread.cpu)
    return FALSE;

  thread = intern_thread (self, record->thread.tid);
  if (record->n_kept > thread->stacks->len)
    return FALSE;

  account_gap (self, thread, time, cpu - (gint64) record->weight, FALSE);
  advance (self, thread, cpu);
  hw_recording_add_sample (self->recording, time, thread->row, intern_stack (self, thread, record),
                           (gint64) record->weight,
                           (record->thread.flags & HW_SAMPLE_TRUNCATED) != 0);
  self->n_samples++;
  return TRUE;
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

  if (record->id == 0 || record->id > HW_FRAME_MAX_MODULE ||
      record->build_id_size > HW_MAX_BUILD_ID)
    return FALSE;

  for (gsize i = 0; i < record->build_id_size; i++)
    g_snprintf (build_id + 2 * i, 3, "%02x", record->build_id[i]);
  if (g_str_has_suffix (path, DELETED_SUFFIX)) {
    path[strlen (path) - strlen (DELETED_SUFFIX)] = '\0';
    /* No file at that path is the one that ran. */
    file.inode = G_MAXUINT64;
  }
  if (is_program (self, record, path))
    file = (HwModuleFile){ .path = path, .build_id = file.build_id, .fd = self->program_fd };

  row = hw_symbolizer_add_module (self->recording->symbolizer, &file);
  g_hash_table_insert (self->modules, GUINT_TO_POINTER (record->id), GUINT_TO_POINTER (row + 1));
  return TRUE;
}

static gboolean
read_thread_name (HwAgentReader *self, const HwTextRecord *record)
{
  HwString name = hw_builder_intern_string (self->recording->builder, record->text, -1);

  if (record->number != 0)
    edit_thread (self, intern_thread (self, record->number))->name = name;
  return record->number != 0;
}

static gboolean
read_notice (HwAgentReader *self, const HwTextRecord *record)
{
  HwRecording *recording = self->recording;
  const char *cause = g_strerror ((int) (record->detail % 256));

  switch (record->number) {
  case HW_NOTICE_NO_TIMER:
    hw_recording_say (recording, HW_MESSAGE_WARNING,
                      _("Some threads of “%s” got no CPU timer: %s. Raise “ulimit -i”."),
                         self->name, cause);
    return TRUE;
  case HW_NOTICE_NO_PERF:
    hw_recording_say (
        recording, HW_MESSAGE_INFO,
        _("Some threads of “%s” got no perf clock (%s), and were sampled at the kernel’s tick."),
           self->name, cause);
    return TRUE;
  case HW_NOTICE_NO_MEMORY:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _("Some threads of “%s” were not sampled, because it had no memory to spare. Raise “ulimit -v”."),
           self->name);
    return TRUE;
  case HW_NOTICE_TOO_MANY_MODULES:
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _("“%s” loaded more than %u libraries. Code in the later ones has no names."), self->name,
           record->detail);
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean
read_record (gpointer data, const HwRecord *record)
{
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_THREAD_NAME:
    return record->size > sizeof (HwTextRecord) && read_thread_name (data, whole);
  case HW_RECORD_NOTICE:
    return record->size > sizeof (HwTextRecord) && read_notice (data, whole);
  case HW_RECORD_MODULE:
    return record->size > sizeof (HwModuleRecord) && read_module (data, whole);
  case HW_RECORD_THREAD_START:
  case HW_RECORD_THREAD_END:
  case HW_RECORD_THREAD_CLOCK:
    return record->size == sizeof (HwThreadRecord) && read_thread (data, whole);
  case HW_RECORD_SAMPLE:
    return record->size >= sizeof (HwSampleRecord) && read_sample (data, whole);
  default:
    return FALSE;
  }
}

HwAgentReader *
hw_agent_reader_new (HwRecording *recording, const HwAgentMemory *memory, guint32 pid,
                     const char *name, int program_fd, const HwAgentReader *previous)
{
  HwAgentReader *self = g_new0 (HwAgentReader, 1);
  HwProcess process = { pid, hw_builder_intern_string (recording->builder, name, -1) };

  self->recording = recording;
  self->memory = *memory;
  self->name = hw_builder_get_string (recording->builder, process.name);
  self->program_fd = program_fd;
  self->modules = g_hash_table_new (NULL, NULL);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  self->first.row = HW_NONE;

  if (previous != NULL) {
    self->cpu = previous->cpu;
    self->first.cpu = previous->first.cpu;
  }

  /* The moment between fork() and exec() does not deserve a lane of its own. */
  if (previous != NULL && previous->n_samples == 0) {
    self->process = previous->process;
    self->first.row = previous->first.row;
    *(HwProcess *) hw_builder_edit (recording->builder, HW_TABLE_PROCESSES, self->process) =
        process;
  } else {
    self->process = hw_builder_add (recording->builder, HW_TABLE_PROCESSES, &process);
  }
  return self;
}

void
hw_agent_reader_free (HwAgentReader *self)
{
  if (self->program_fd >= 0)
    close (self->program_fd);
  g_hash_table_unref (self->modules);
  g_hash_table_unref (self->threads);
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
      _("Samples of “%s” were lost because its buffer was full. Their time is under [unsampled]. Use a larger buffer or a longer interval."),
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
    hw_agent_memory_drain (&self->memory, last, scratch, read_record, self);
  } else if (was_working) {
    self->memory.damaged = TRUE;
  } else if (version != 0) {
    hw_recording_fail_to_register (
        self->recording,
        _("Cannot profile “%s”: it loaded an agent of version %u, and this Hotwick needs version %u. Reinstall Hotwick, and take any other copy out of LD_PRELOAD."),
           self->name, version, HW_WIRE_VERSION);
    return;
  }

  if (self->memory.damaged)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _("“%s” overwrote the memory that it shares with Hotwick, so its later samples are missing. Look for a wild pointer."),
           self->name);
  else
    count_lost_samples (self);
}

void
hw_agent_reader_drain (HwAgentReader *self, HwRecord *scratch)
{
  drain (self, scratch, FALSE);
}

/* Threads that were alive at the exit, or that the agent never saw, leave a remainder. */
static void
account_remainder (HwAgentReader *self, guint64 exit_cpu, gint64 end)
{
  gint64 n_processors = hw_builder_get_info (self->recording->builder)->n_processors;
  gint64 remainder;

  if (!self->recording->options->threads || self->first.row == HW_NONE ||
      exit_cpu <= (guint64) self->cpu || !is_plausible_cpu (self, exit_cpu / n_processors))
    return;

  remainder = (gint64) exit_cpu - self->cpu;
  self->cpu += remainder;
  hw_recording_add_unsampled (self->recording, end, self->first.row, remainder);
  if (remainder > NOTABLE_GAP && remainder > self->cpu / 4)
    warn_of_gap (self);
}

void
hw_agent_reader_finish (HwAgentReader *self, HwRecord *scratch, gint64 end)
{
  guint64 exit_time = __atomic_load_n (&self->memory.shared->exit_time, __ATOMIC_ACQUIRE);
  guint64 exit_cpu = __atomic_load_n (&self->memory.shared->exit_cpu, __ATOMIC_RELAXED);
  GHashTableIter iter;
  gpointer thread;

  drain (self, scratch, TRUE);
  if (exit_time != 0 && !self->memory.damaged) {
    end = hw_recording_convert_time (self->recording, exit_time);
    account_remainder (self, exit_cpu, end);
  }
  if (end < 0)
    return;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread)) {
    HwThread *row = edit_thread (self, thread);

    row->end = MAX (row->start, end);
  }
}

gint64
hw_agent_reader_get_cpu (const HwAgentReader *self)
{
  return self->cpu;
}
