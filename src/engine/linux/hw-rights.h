/* Says which of the kernel's settings is behind a refusal, and what lifts it. Any thread. */
#pragma once

#include <glib.h>

typedef struct {
  int paranoid; /* kernel.perf_event_paranoid */
  int ptrace_scope;
  int kptr_restrict;
  gboolean is_root;
} HwRights;

/* A setting that the kernel lacks is taken to forbid nothing. */
HwRights hw_rights_read (void);

/* Each is for a refusal that has already happened, and depends on its arguments alone. */

/* Returns new sentences. @needed is the highest kernel.perf_event_paranoid that would do. */
char *hw_rights_explain_perf (const HwRights *self, int needed);
/* Return the end of a sentence, from "Cannot …:" on, and then the remedy. */
const char *hw_rights_explain_ptrace (const HwRights *self);
const char *hw_rights_explain_waits (const HwRights *self);
const char *hw_rights_explain_kernel_names (const HwRights *self);

/* These ask the system itself. */

gboolean hw_rights_allow_perf (void);
/* Return why the process, or a program that we start, cannot be traced, to follow a colon; or NULL
 * if it can. The process is not touched. */
const char *hw_rights_explain_no_attaching (guint32 pid);
const char *hw_rights_explain_no_tracing (void);
