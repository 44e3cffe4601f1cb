/* The part that notices a runtime which did not load its agent. Neither runtime says a
 * word when that happens. */

#include "config.h"

#include "engine/runtimes/hw-runtimes.h"
#include "engine/sources/agent/hw-agent-part.h"

#include <elf.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

/* “mono --version” uses less than this, and starts no thread. */
#define CPU_OF_A_START (20 * HW_MILLISECOND)
/* A runtime loads its profiler before it has used this much more, or run this much longer. */
#define CPU_TO_LOAD (500 * HW_MILLISECOND)
#define TIME_TO_LOAD (10 * HW_SECOND)
#define FIRST_PAUSE (20 * HW_MILLISECOND)

typedef struct {
  HwAgentContext *agent;
  GHashTable *clocks; /* of the living threads, by id */
  gint64 cpu;         /* that they have used in this program */
  gboolean has_started;
  gboolean done;

  gint64 next_search;
  gint64 pause;

  const HwRuntime *runtime; /* once it is seen */
  char *path;
  GStrv environment; /* the process's own, if it could be read */
  gint64 seen_at;
  gint64 seen_cpu;
} Watch;

static gpointer
create (HwAgentContext *agent)
{
  Watch *self = g_new (Watch, 1);

  *self = (Watch){ agent, g_hash_table_new_full (NULL, NULL, NULL, g_free), .pause = FIRST_PAUSE };
  return self;
}

static void
free_watch (gpointer part)
{
  Watch *self = part;

  g_hash_table_unref (self->clocks);
  g_free (self->path);
  g_strfreev (self->environment);
  g_free (self);
}

/* Returns NULL unless the pid still belongs to our program. */
static char *
read_process_file (Watch *self, const char *name, gsize *length)
{
  const HwProcess *process = self->agent->process;
  g_autofree char *program = g_strdup_printf ("/proc/%u/exe", process->pid);
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", process->pid, name);
  struct stat ours, theirs;
  char *text = NULL;

  if (fstat (self->agent->program_fd, &ours) == 0 && stat (program, &theirs) == 0 &&
      ours.st_ino == theirs.st_ino && ours.st_dev == theirs.st_dev)
    g_file_get_contents (path, &text, length, NULL);
  return text;
}

static GStrv
read_environment (Watch *self)
{
  gsize length = 0;
  g_autofree char *text = read_process_file (self, "environ", &length);
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();

  for (gsize at = 0; text != NULL && at < length; at += strlen (text + at) + 1)
    g_strv_builder_add (variables, text + at);
  return length > 0 ? g_strv_builder_end (variables) : NULL;
}

static void
consider (Watch *self, const char *path)
{
  if (self->runtime != NULL || (self->runtime = hw_runtimes_find_by_file (path)) == NULL)
    return;
  if (self->runtime->explain_silence == NULL) {
    self->runtime = NULL;
    return;
  }
  self->path = g_strdup (path);
  self->environment = read_environment (self);
  self->seen_at = hw_recording_now (self->agent->recording);
  self->seen_cpu = self->cpu;
}

/* Samples tell of a process that has already gone, and the kernel of one that is not sampled. */
static void
search_for_runtime (Watch *self)
{
  HwBuilder *builder = self->agent->recording->builder;
  g_autofree char *maps = read_process_file (self, "maps", NULL);
  g_auto (GStrv) lines = g_strsplit (maps != NULL ? maps : "", "\n", -1);
  GHashTableIter iter;
  gpointer row;

  g_hash_table_iter_init (&iter, self->agent->modules);
  while (g_hash_table_iter_next (&iter, NULL, &row)) {
    const HwModule *module = hw_builder_get (builder, HW_TABLE_MODULES, GPOINTER_TO_UINT (row) - 1);

    consider (self, hw_builder_get_string (builder, module->path));
  }
  for (gsize i = 0; lines[i] != NULL; i++)
    consider (self, hw_runtimes_get_code_file (lines[i]));
}

static gboolean
is_32_bit (Watch *self)
{
  guchar identity[EI_NIDENT];

  return pread (self->agent->program_fd, identity, sizeof identity, 0) == sizeof identity &&
         identity[EI_CLASS] == ELFCLASS32;
}

static char *
explain (Watch *self)
{
  g_auto (GStrv) first =
      hw_options_add_environment (self->agent->recording->options, g_get_environ ());
  gboolean is_own = self->environment != NULL;

  if (is_32_bit (self))
    return g_strdup (_ (
        "It is a 32-bit runtime, and managed code is profiled only in 64-bit ones. Use the x86-64 build."));
  return self->runtime->explain_silence (
      &(HwSilence){ self->path, is_own ? self->environment : first, is_own });
}

static void
report (Watch *self)
{
  g_autofree char *cause = explain (self);

  hw_recording_fail_to_register (
      self->agent->recording,
      _ ("%s did not load Hotwick’s agent in “%s”, so only its native code is profiled. %s"),
      self->runtime->title, self->agent->name, cause);
  self->done = TRUE;
}

static void
follow_thread (gpointer part, HwThreadChange change, guint32 tid, gint64 time, gint64 cpu)
{
  Watch *self = part;
  gint64 *clock = g_hash_table_lookup (self->clocks, GUINT_TO_POINTER (tid));

  if (change == HW_THREAD_STARTED) {
    g_hash_table_insert (self->clocks, GUINT_TO_POINTER (tid), g_memdup2 (&cpu, sizeof cpu));
  } else if (change == HW_THREAD_ENDED) {
    g_hash_table_remove (self->clocks, GUINT_TO_POINTER (tid));
  } else if (clock != NULL) {
    self->cpu += cpu - *clock;
    *clock = cpu;
  }
}

static void
drain (gpointer part, gboolean last)
{
  Watch *self = part;
  HwAgentContext *agent = self->agent;
  gint64 now = hw_recording_now (agent->recording);

  self->has_started |= g_hash_table_size (self->clocks) > 1 || self->cpu > CPU_OF_A_START;
  if (self->done || !self->has_started || agent->runtime != NULL)
    return;

  if (self->runtime == NULL && (last || now >= self->next_search)) {
    search_for_runtime (self);
    self->next_search = now + self->pause;
    self->pause *= 2;
  }
  if (self->runtime == NULL)
    return;

  /* One that was stopped or killed as it started may not have got so far. */
  if (self->cpu - self->seen_cpu > CPU_TO_LOAD || now - self->seen_at > TIME_TO_LOAD ||
      (last && (agent->memory.shared->exit_time != 0 || self->cpu > CPU_TO_LOAD)))
    report (self);
}

const HwAgentPart hw_silent_runtime_part = {
  .create = create, .drain = drain, .thread = follow_thread, .free = free_watch
};
