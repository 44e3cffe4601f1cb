/* A language runtime: how to recognise it, start it, name its code and explain its silence. To add
 * one, write a file that defines an HwRuntime, and add a row to hw-runtimes.c. Any thread. */
#pragma once

#include "engine/linux/hw-command-line.h"
#include "engine/linux/hw-process-list.h"
#include "engine/process/hw-jit-code.h"
#include "wire/hw-shared.h"

/* What is known of a runtime that did not load its agent. */
typedef struct {
  const char *path;  /* the file that it was recognised by */
  GStrv environment; /* the process's own, or else what the program was started with */
  gboolean is_own_environment;
} HwSilence;

/* Only the title and the files are needed. */
struct _HwRuntime {
  const char *title;
  const char *const *files; /* patterns for the names of files that it maps; ends with NULL */

  /* How the names of its programs end, if that tells them; ends with NULL. It is then asked to
   * start only those, and none that can be executed and has a “#!” line. */
  const char *const *suffixes;
  /* Otherwise: whether @file looks like one of its programs, and not like something to open. */
  gboolean (*is_program) (const char *file);
  /* If the @file that @command names is one of its programs, makes @command run that, or sets
   * @error, and returns TRUE. The command has a program already if the file can be executed. */
  gboolean (*start) (HwCommandLine *command, const char *file, GError **error);

  /* With this in its environment it lists its code in a perf map. Flags that start with a dash are
   * added to those that are there. */
  const char *naming_variable;
  const char *naming_flags;

  /* The rest is for a runtime that the agent has a part for. */
  HwRuntimeId id; /* in that part's hello */
  HwJitTraits jit;
  gboolean counts_calls;
  gboolean samples_waits; /* if asked, the part gives all of the process's wall-clock time */
  /* Has it load @agent, wherever among the descendants of @command it runs. */
  void (*offer_agent) (HwCommandLine *command, const char *agent, const HwSettings *settings);
  /* Only for a runtime that can load the agent once it is running: whether @pid takes requests. */
  gboolean (*is_listening) (guint32 pid);
  /* Returns new sentences with the cause and the remedy. */
  char *(*explain_silence) (const HwSilence *silence);
};

/* @self may be NULL. */
static inline gboolean
hw_runtime_can_attach (const HwRuntime *self)
{
  return self != NULL && self->is_listening != NULL;
}
