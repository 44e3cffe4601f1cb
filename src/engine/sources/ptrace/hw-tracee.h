/* What the tracer learns of a process and its stopped threads, and the records that it makes of
 * that. Only for the tracer. */
#pragma once

#include "engine/linux/hw-task.h"
#include "engine/process/hw-python-reader.h"
#include "engine/sources/ptrace/hw-go-stacks.h"

#include <sys/user.h>

/* One program in one process. It starts as zeros. */
typedef struct {
  gboolean is_go;
  gboolean uses_ptrace; /* as a debugger does, or LeakSanitizer at the exit */
  HwGoStacks go;
  HwPythonReader *python; /* NULL until the first sample */
  char *maps;
  gint64 maps_expire;
} HwTracee;

/* From /proc/PID/status. */
typedef struct {
  char name[16];
  guint32 pid;
  guint32 parent;
  guint32 own_tid; /* as it knows it, which differs in a container */
  guint32 user;    /* these two are the effective ones */
  guint32 group;
  gboolean may_gain_rights;
  gboolean has_shadow_stack;
  guint n_filters; /* of seccomp; G_MAXUINT in its strict mode */
  guint64 ignored; /* the signals, with 1 in the lowest bit */
  gint64 n_blocks;
} HwTraceeStatus;

/* Looks at the program that @tid runs. Fails if we may not. */
gboolean hw_tracee_init (HwTracee *self, guint32 tid);
void hw_tracee_clear (HwTracee *self);

gboolean hw_tracee_read_status (guint32 tid, HwTraceeStatus *status);

static inline gboolean
hw_tracee_is_32_bit (const struct user_regs_struct *registers)
{
  return registers->cs == 0x23;
}

/* Free what these return with g_free(). */
HwStop *hw_stop_new (HwStopKind kind, guint32 pid, guint32 tid);
/* Returns NULL if the mappings are as they were, or have been read too lately to ask again. */
HwStop *hw_tracee_read_maps (HwTracee *self, guint32 pid);
HwStop *hw_tracee_copy_thread (HwTracee *self, const HwTask *task,
                               const struct user_regs_struct *registers);
