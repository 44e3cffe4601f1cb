#include "config.h"

#include "engine/record/managed/hw-silent-runtime.h"

#include "engine/record/managed/hw-managed-reader.h"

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
#define OLDEST_DOTNET 6

typedef struct {
  HwAgentReader *reader;
  gint64 first_cpu;
  gboolean has_started;
  gboolean done;

  gint64 next_look;
  gint64 pause;

  char *runtime;     /* the path of its code, once that is seen */
  GStrv environment; /* the process's own, if it could be read */
  gint64 seen_at;
  gint64 seen_cpu;
} Watch;

static gpointer
create (HwAgentReader *reader)
{
  Watch *self = g_new (Watch, 1);

  *self = (Watch){ reader, reader->cpu, .pause = FIRST_PAUSE };
  return self;
}

static void
free_watch (gpointer part)
{
  Watch *self = part;

  g_free (self->runtime);
  g_strfreev (self->environment);
  g_free (self);
}

/* Returns NULL unless the pid still belongs to our program. */
static char *
read_process_file (Watch *self, const char *name, gsize *length)
{
  const HwProcessInfo *process =
      hw_builder_get (self->reader->recording->builder, HW_TABLE_PROCESSES, self->reader->process);
  g_autofree char *program = g_strdup_printf ("/proc/%u/exe", process->pid);
  g_autofree char *path = g_strdup_printf ("/proc/%u/%s", process->pid, name);
  struct stat ours, theirs;
  char *text = NULL;

  if (fstat (self->reader->program_fd, &ours) == 0 && stat (program, &theirs) == 0 &&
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
  static const char *const names[] = { "libcoreclr.so",       "mono",
                                       "mono-sgen",           "mono-boehm",
                                       "libmono-2.0.so*",     "libmonosgen-2.0.so*",
                                       "libmonoboehm-2.0.so*" };
  const char *slash = path != NULL && self->runtime == NULL ? strrchr (path, '/') : NULL;

  for (gsize i = 0; slash != NULL && i < G_N_ELEMENTS (names); i++) {
    if (g_pattern_match_simple (names[i], slash + 1)) {
      self->runtime = g_strdup (path);
      self->environment = read_environment (self);
      self->seen_at = hw_recording_now (self->reader->recording);
      self->seen_cpu = self->reader->cpu;
      return;
    }
  }
}

/* Samples tell of a process that has already gone, and the kernel of one that is not sampled. */
static void
look_for_runtime (Watch *self)
{
  HwBuilder *builder = self->reader->recording->builder;
  g_autofree char *maps = read_process_file (self, "maps", NULL);
  g_auto (GStrv) lines = g_strsplit (maps != NULL ? maps : "", "\n", -1);
  GHashTableIter iter;
  gpointer row;

  g_hash_table_iter_init (&iter, self->reader->modules);
  while (g_hash_table_iter_next (&iter, NULL, &row)) {
    const HwModule *module = hw_builder_get (builder, HW_TABLE_MODULES, GPOINTER_TO_UINT (row) - 1);

    consider (self, hw_builder_get_string (builder, module->path));
  }
  for (gsize i = 0; lines[i] != NULL; i++)
    consider (self, strchr (lines[i], '/'));
}

/* Falls back on what the program was started with. */
static const char *
get_variable (Watch *self, const char *name)
{
  const char *value = g_environ_getenv (self->environment, name);

  if (self->environment != NULL)
    return value;
  value = g_environ_getenv (self->reader->recording->options->environment, name);
  return value != NULL ? value : g_getenv (name);
}

static char *
explain_coreclr (Watch *self)
{
  static const char *const switches[] = { "DOTNET_EnableDiagnostics", "COMPlus_EnableDiagnostics",
                                          "DOTNET_EnableDiagnostics_Profiler",
                                          "COMPlus_EnableDiagnostics_Profiler" };
  static const char framework[] = "/Microsoft.NETCore.App/";
  const char *class = get_variable (self, "CORECLR_PROFILER");
  const char *version = strstr (self->runtime, framework);

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++) {
    if (g_strcmp0 (get_variable (self, switches[i]), "0") == 0)
      return g_strdup_printf (_ ("Diagnostics are turned off. Remove %s=0."), switches[i]);
  }
  if ((class != NULL && !g_str_equal (class, HW_CORECLR_CLASS)) ||
      get_variable (self, "CORECLR_PROFILER_PATH_64") != NULL)
    return g_strdup (
        _ ("Another profiler is set, and .NET loads only one. Remove the CORECLR_ variables."));
  if (version != NULL && g_ascii_strtoull (version + strlen (framework), NULL, 10) < OLDEST_DOTNET)
    return g_strdup_printf (_ ("The runtime is too old. Use .NET %d or later."), OLDEST_DOTNET);
  if (self->environment != NULL &&
      (class == NULL || g_strcmp0 (get_variable (self, "CORECLR_ENABLE_PROFILING"), "1") != 0))
    return g_strdup (_ ("Whatever started it removed the CORECLR_ variables. Let it keep them."));
  return g_strdup (_ (
      "Check that diagnostics are not turned off in its runtimeconfig.json or its environment, and that no other profiler is set."));
}

static char *
explain_mono (Watch *self)
{
  const char *options = get_variable (self, "MONO_ENV_OPTIONS");

  if (strstr (strrchr (self->runtime, '/'), "/libmono") != NULL)
    return g_strdup (_ (
        "It embeds Mono, which then ignores MONO_ENV_OPTIONS. Have it call mono_profiler_load (\"hotwick\") before it starts the runtime."));
  if (self->environment != NULL &&
      (options == NULL || strstr (options, "--profile=hotwick") == NULL))
    return g_strdup (
        _ ("Whatever started it replaced MONO_ENV_OPTIONS. Let it add to that instead."));
  return g_strdup (
      _ ("Check that Mono is 5.12 or later, and that nothing replaces MONO_ENV_OPTIONS."));
}

static gboolean
is_32_bit (Watch *self)
{
  guchar identity[EI_NIDENT];

  return pread (self->reader->program_fd, identity, sizeof identity, 0) == sizeof identity &&
         identity[EI_CLASS] == ELFCLASS32;
}

static char *
explain (Watch *self, gboolean is_coreclr)
{
  if (is_32_bit (self))
    return g_strdup (_ (
        "It is a 32-bit runtime, and managed code is profiled only in 64-bit ones. Use the x86-64 build."));
  return is_coreclr ? explain_coreclr (self) : explain_mono (self);
}

static void
report (Watch *self)
{
  gboolean is_coreclr = g_str_has_suffix (self->runtime, "/libcoreclr.so");
  g_autofree char *cause = explain (self, is_coreclr);

  hw_recording_fail_to_register (
      self->reader->recording,
      _ ("%s did not load Hotwick’s agent in “%s”, so only its native code is profiled. %s"),
      is_coreclr ? ".NET" : "Mono", self->reader->name, cause);
  self->done = TRUE;
}

static void
drain (gpointer part, gboolean last)
{
  Watch *self = part;
  HwAgentReader *reader = self->reader;
  gint64 now = hw_recording_now (reader->recording);

  self->has_started |=
      g_hash_table_size (reader->threads) > 1 || reader->cpu - self->first_cpu > CPU_OF_A_START;
  if (self->done || !self->has_started || hw_managed_reader_get_runtime (reader) != 0)
    return;

  if (self->runtime == NULL && (last || now >= self->next_look)) {
    look_for_runtime (self);
    self->next_look = now + self->pause;
    self->pause *= 2;
  }
  if (self->runtime == NULL)
    return;

  /* One that was stopped or killed as it started may not have got so far. */
  if (reader->cpu - self->seen_cpu > CPU_TO_LOAD || now - self->seen_at > TIME_TO_LOAD ||
      (last &&
       (reader->memory.shared->exit_time != 0 || reader->cpu - self->first_cpu > CPU_TO_LOAD)))
    report (self);
}

const HwAgentPart hw_silent_runtime_part = { .create = create, .drain = drain, .free = free_watch };
