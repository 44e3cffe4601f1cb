/* The running processes that the user can attach to, at one moment. Reading takes milliseconds for
 * each hundred, so do it in a task. A list never changes, and any thread may use it. */
#pragma once

#include <glib.h>

typedef struct _HwRuntime HwRuntime;
/* Returns the runtime that shows in the text of /proc/PID/maps, or NULL. */
typedef const HwRuntime *(*HwRuntimeFinder) (const char *maps);

typedef struct {
  guint32 pid;
  guint64 birth; /* tells it from a later process with the same id; never 0 */
  char *name;    /* these two are bytes from the process, not yet fit to show */
  char *command;
  const HwRuntime *runtime; /* NULL for native code */
  double cpu; /* the processors that it kept busy since the list before, or else since its start */

  guint64 ticks; /* for the next list: its CPU time, and its address space's size */
  guint64 size;
} HwListedProcess;

typedef struct {
  GArray *processes; /* of HwListedProcess, by pid */
  double time;       /* seconds since the machine started */
} HwProcessList;

/* Leaves out ourselves, the kernel's threads, and what has exited or may not be looked into.
 * @before may be NULL. */
HwProcessList *hw_process_list_read (const HwProcessList *before, HwRuntimeFinder find_runtime);
HwProcessList *hw_process_list_ref (HwProcessList *self);
void hw_process_list_unref (HwProcessList *self);

/* Returns NULL if @pid is not listed. */
const HwListedProcess *hw_process_list_find (const HwProcessList *self, guint32 pid);

/* Returns the name that a list would give, which is new, or NULL if the process has gone. */
char *hw_process_list_dup_name (guint32 pid);
/* Fails if the process that was listed with this @birth has exited, even if its id is in use. */
gboolean hw_process_list_check_birth (guint32 pid, guint64 birth, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwProcessList, hw_process_list_unref)
