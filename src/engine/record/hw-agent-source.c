/* Gets the agent loaded, keeps a reader for each process that reports in, and says so when the
 * program or some of its descendants do not. */

#include "config.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/base/hw-paths.h"
#include "engine/record/alloc/hw-alloc-reader.h"
#include "engine/record/hw-agent-reader.h"
#include "engine/record/hw-program.h"
#include "engine/record/hw-source.h"
#include "engine/record/hw-unrecorded.h"
#include "engine/record/wait/hw-sleeper.h"
#include "wire/hw-managed-records.h"
#include "wire/hw-obstacle.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/auxv.h>
#include <unistd.h>

#define AGENT_NAME HW_AGENT_STEM ".so"
#define ALLOC_AGENT_NAME HW_AGENT_STEM "-alloc.so"
#define TIME_TO_REGISTER (3 * HW_SECOND)
#define DEFAULT_RING_MIB 4
/* Beyond this many processes at once, programs are found by path, to spare descriptors. */
#define MAX_OPEN_PROGRAMS 256

typedef struct {
  HwSource source;
  HwSettings settings;
  HwRecord *scratch;
  GHashTable *readers; /* by pid */
  gboolean heard;      /* from an agent, or that there will be none */
  HwUnrecorded *unrecorded;
  gint64 seen_cpu;      /* of all the processes that the supervisor has found */
  HwSleepers *sleepers; /* NULL outside wall-clock mode */
} AgentSource;

/* The runtime takes one profiler, and one that the user has chosen stays. */
static void
offer_to_coreclr (HwPlan *plan, const char *path)
{
  static const char *const overrides[] = { "CORECLR_PROFILER_PATH_64", "CORECLR_PROFILER_PATH_32" };
  const char *enabled = g_environ_getenv (plan->environment, "CORECLR_ENABLE_PROFILING");
  const char *class = g_environ_getenv (plan->environment, "CORECLR_PROFILER");

  if (enabled != NULL && g_ascii_strtoull (enabled, NULL, 16) != 0 && class != NULL &&
      class[0] != '\0' && !g_str_equal (class, HW_CORECLR_CLASS))
    return;

  hw_plan_set (plan, "CORECLR_ENABLE_PROFILING", "1");
  hw_plan_set (plan, "CORECLR_PROFILER", HW_CORECLR_CLASS);
  hw_plan_set (plan, "CORECLR_PROFILER_PATH", path);
  for (gsize i = 0; i < G_N_ELEMENTS (overrides); i++)
    plan->environment = g_environ_unsetenv (plan->environment, overrides[i]);
}

static gboolean
has_platform (const char *folder, const char *platform, const char *name)
{
  g_autofree char *path = g_build_filename (folder, platform, name, NULL);
  g_autofree char *reached = hw_host_locate (path);

  return platform != NULL && access (reached, R_OK) == 0;
}

/* Each process's loader must find the agent for its own word size, or it complains. */
static void
name_for_loaders (HwPlan *plan, const char *folder, const char *name)
{
  gboolean has_both = has_platform (folder, HW_32_BIT_PLATFORM, name) &&
                      has_platform (folder, (const char *) getauxval (AT_PLATFORM), name);
  g_autofree char *path = g_build_filename (folder, has_both ? "$PLATFORM" : "", name, NULL);
  g_autofree char *narrow = g_build_filename (folder, HW_32_BIT_PLATFORM, NULL);

  if (strchr (folder, ' ') == NULL) {
    hw_plan_prepend (plan, "LD_PRELOAD", path);
    return;
  }

  /* A space parts the entries of LD_PRELOAD, but not those of LD_LIBRARY_PATH. A search passes over
   * a library of the wrong word size in silence. */
  if (has_platform (folder, HW_32_BIT_PLATFORM, name))
    hw_plan_prepend (plan, "LD_LIBRARY_PATH", narrow);
  hw_plan_prepend (plan, "LD_LIBRARY_PATH", folder);
  hw_plan_prepend (plan, "LD_PRELOAD", name);
}

static gboolean
preload_agent (HwPlan *plan, GError **error)
{
  const char *name = (plan->settings.modes & HW_MODE_ALLOC) != 0 ? ALLOC_AGENT_NAME : AGENT_NAME;
  g_autofree char *built = g_strconcat ("src/agent/", name, NULL);
  g_autofree char *reached = hw_paths_find (HW_PATH_PRIVATE, name, built);
  g_autofree char *path = hw_host_export (reached);
  g_autofree char *folder = g_path_get_dirname (path);

  if (access (reached, R_OK) != 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot read Hotwick’s agent, “%s”: %s. Reinstall Hotwick."), path,
                 g_strerror (errno));
    return FALSE;
  }
  if (strpbrk (path, ":;") != NULL) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot load Hotwick’s agent from “%s”, since the path holds a colon or a semicolon. Install Hotwick elsewhere."),
        path);
    return FALSE;
  }

  name_for_loaders (plan, folder, name);
  offer_to_coreclr (plan, path);
  hw_plan_prepend (plan, "ASAN_OPTIONS", HW_ASAN_OPTION);
  return TRUE;
}

static void
ask_for_mono_agent (HwPlan *plan)
{
  const char *own = g_environ_getenv (plan->environment, "MONO_ENV_OPTIONS");
  g_autofree char *options = g_strjoin (" ", HW_MONO_OPTION, own, NULL);

  hw_plan_set (plan, "MONO_ENV_OPTIONS", options);
}

/* The seccomp filters that we run under let an agent work, or we would not have got this far. */
static void
count_filters (HwPlan *plan)
{
  g_autofree char *status = NULL;
  g_autofree char *count = NULL;
  const char *line = g_file_get_contents ("/proc/self/status", &status, NULL, NULL)
                         ? strstr (status, HW_FILTERS_KEY)
                         : NULL;

  if (line != NULL)
    count = g_strndup (line + strlen (HW_FILTERS_KEY),
                       strspn (line + strlen (HW_FILTERS_KEY), "0123456789"));
  if (count != NULL && !g_str_equal (count, "0"))
    hw_plan_set (plan, HW_FILTERS_VARIABLE, count);
}

static gboolean
prepare (HwSource *source, HwPlan *plan, GError **error)
{
  const HwOptions *options = source->recording->options;
  gulong ring_mib = options->buffer_mib > 0 ? options->buffer_mib : DEFAULT_RING_MIB;

  plan->settings = (HwSettings){
    .flags = options->threads ? HW_SETTING_THREADS : 0,
    .modes = options->modes,
    .events = options->events,
    .interval = options->interval_us * 1000,
    .depth = options->depth,
    .data_size = 1u << g_bit_storage (ring_mib * 1024 * 1024 - 1),
    .alloc_size = hw_alloc_get_area_size (options),
    .alloc_interval = options->alloc_interval,
  };
  if (options->pid != 0)
    return TRUE;

  hw_plan_set (plan, HW_SOCKET_VARIABLE, plan->socket_name);
  count_filters (plan);
  ask_for_mono_agent (plan);

  return preload_agent (plan, error);
}

static void
start (AgentSource *self, const HwControl *started)
{
  HwRecording *recording = self->source.recording;
  gboolean has_perf = (started->start.settings.flags & HW_SETTING_PERF) != 0;

  self->settings = started->start.settings;
  self->scratch = hw_agent_memory_new_scratch (&self->settings);
  if ((self->settings.modes & HW_MODE_WALL) != 0)
    self->sleepers = hw_sleepers_new (recording);
  if (recording->cpu_metric == HW_NONE)
    return;

  hw_builder_get_info (recording->builder)->sampler = g_strdup (has_perf ? "perf" : "timer");

  if (!has_perf)
    hw_recording_say (
        recording, HW_MESSAGE_INFO, "%s",
        _ ("The perf clock is not allowed here, so samples are taken at the kernel’s tick. There may be fewer than asked for; the totals are still right."));
}

static void
refuse_process (AgentSource *self, int number)
{
  self->heard = TRUE;
  hw_recording_fail_to_register (
      self->source.recording,
      _ ("A process could not be given shared memory, and is not in the profile: %s. Check the limits on memory, file size and open files."),
      g_strerror (number));
}

static void
end_process (AgentSource *self, guint32 pid, gint64 time)
{
  HwAgentReader *reader = g_hash_table_lookup (self->readers, GUINT_TO_POINTER (pid));

  if (reader != NULL) {
    hw_agent_reader_finish (reader, self->scratch, time);
    g_hash_table_remove (self->readers, GUINT_TO_POINTER (pid));
  }
  if (self->sleepers != NULL)
    hw_sleepers_forget (self->sleepers, pid);
}

static void
add_process (AgentSource *self, HwMail *mail, gint64 time)
{
  const HwControl *control = &mail->packet.control;
  gpointer key = GUINT_TO_POINTER (control->pid);
  HwAgentReader *previous = g_hash_table_lookup (self->readers, key);
  HwAgentMemory memory;
  HwAgentReader *reader;
  int program_fd = -1;

  if (!hw_agent_memory_map (&memory, mail->fds[0], &control->process.settings)) {
    refuse_process (self, mail->fds[0] < 0 ? EMFILE : errno);
    end_process (self, control->pid, time);
    return;
  }

  if (g_hash_table_size (self->readers) < MAX_OPEN_PROGRAMS)
    program_fd = g_steal_fd (&mail->fds[1]);
  if (previous != NULL)
    hw_agent_reader_finish (previous, self->scratch, time);
  reader = hw_agent_reader_new (self->source.recording, &memory, control->pid,
                                control->process.name, program_fd, previous);
  hw_agent_reader_skip_cpu (reader,
                            hw_unrecorded_end (self->unrecorded, control->pid, time, FALSE));
  g_hash_table_insert (self->readers, key, reader);
  self->heard = TRUE;
}

static void
note_unrecorded (AgentSource *self, const HwControl *control, gint64 time)
{
  HwAgentReader *reader = g_hash_table_lookup (self->readers, GUINT_TO_POINTER (control->pid));
  HwHandover handover = { .thread = HW_NONE, .process = HW_NONE };

  if (reader != NULL) {
    gint64 since = hw_recording_convert_time (self->source.recording, control->unrecorded.since);

    handover =
        hw_agent_reader_hand_over (reader, self->scratch, since, control->unrecorded.first_cpu);
    g_hash_table_remove (self->readers, GUINT_TO_POINTER (control->pid));
  }
  hw_unrecorded_update (self->unrecorded, control, time, &handover);

  /* There the agent stays out on purpose, which is no failure to start. */
  if (control->unrecorded.obstacle == HW_OBSTACLE_EMULATOR)
    self->heard = self->source.recording->has_data = TRUE;
}

static void
receive (HwSource *source, HwMail *mail)
{
  AgentSource *self = (AgentSource *) source;
  const HwControl *control = &mail->packet.control;
  gint64 time = hw_recording_convert_time (source->recording, control->time);

  switch (control->type) {
  case HW_CONTROL_STARTED:
    start (self, control);
    break;
  case HW_CONTROL_PROCESS:
    add_process (self, mail, time);
    break;
  case HW_CONTROL_PROCESS_ENDED:
    end_process (self, control->pid, time);
    hw_unrecorded_end (self->unrecorded, control->pid, time, TRUE);
    break;
  case HW_CONTROL_UNRECORDED:
    note_unrecorded (self, control, time);
    break;
  case HW_CONTROL_USAGE:
    self->seen_cpu = (gint64) control->usage.target_cpu;
    break;
  case HW_CONTROL_REFUSED:
    refuse_process (self, control->failure.error);
    break;
  case HW_CONTROL_ALL_EXITED:
    hw_unrecorded_settle (self->unrecorded, (gint64) control->exit.cpu, self->seen_cpu);
    break;
  default:
    break;
  }
}

static void
report_silence (AgentSource *self)
{
  HwRecording *recording = self->source.recording;

  if (!self->heard)
    hw_recording_fail_to_register (
        recording,
        _ ("“%s” did not load Hotwick’s agent, so it is not being sampled. It may have failed to start, or be run by a statically linked or sandboxed program. Check its output, and record a dynamically linked program directly."),
        hw_builder_get_info (recording->builder)->command[0]);
  self->heard = TRUE;
}

static void
drain (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;
  GHashTableIter iter;
  gpointer reader;

  g_hash_table_iter_init (&iter, self->readers);
  while (g_hash_table_iter_next (&iter, NULL, &reader))
    hw_agent_reader_drain (reader, self->scratch);

  if (hw_recording_now (source->recording) > TIME_TO_REGISTER)
    report_silence (self);
}

static gboolean
look (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;
  GHashTableIter iter;
  gpointer reader;

  g_hash_table_iter_init (&iter, self->readers);
  while (self->sleepers != NULL && g_hash_table_iter_next (&iter, NULL, &reader))
    hw_agent_reader_look (reader, self->scratch, self->sleepers);
  return self->sleepers != NULL;
}

static void
stop (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;
  GHashTableIter iter;
  gpointer reader;

  g_hash_table_iter_init (&iter, self->readers);
  while (g_hash_table_iter_next (&iter, NULL, &reader))
    hw_agent_reader_finish (reader, self->scratch, -1);
  g_hash_table_remove_all (self->readers);
  report_silence (self);
  hw_unrecorded_report (self->unrecorded);
}

static void
free_source (HwSource *source)
{
  AgentSource *self = (AgentSource *) source;

  g_hash_table_unref (self->readers);
  hw_unrecorded_free (self->unrecorded);
  g_clear_pointer (&self->sleepers, hw_sleepers_free);
  g_free (self->scratch);
  g_free (self);
}

HwSource *
hw_agent_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .prepare = prepare,
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
    .look = look,
  };
  AgentSource *self = g_new0 (AgentSource, 1);

  self->source = (HwSource){ &class, recording };
  self->readers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hw_agent_reader_free);
  self->unrecorded = hw_unrecorded_new (recording);
  return &self->source;
}
