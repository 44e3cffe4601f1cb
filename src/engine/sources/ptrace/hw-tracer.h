/* hotwick-tracer PID|next INTERVAL all|first [children]: stops other processes' threads for a
 * moment each, and copies their registers and stacks. INTERVAL is in nanoseconds.
 *
 * Given a PID, it interrupts the threads that it finds running, and traces each only for that
 * moment. Given “next”, it follows the program that asks it to: see hw-follower.h.
 *
 * A stopped thread waits for nobody else. So the tracer is a process of its own, outside the
 * recorder's job: it is not suspended with the recorder. The kernel lets the threads go if it dies.
 *
 * Its standard input is a stream socket. It reads bytes that say whether to pause, and exits at
 * their end. It writes HwStop records. */
#pragma once

#include "engine/process/hw-stack-copy.h"

#define HW_STOP_N_PIECES (1 + HW_MAX_OTHER_COPIES)
#define HW_STOP_STACK_SIZE ((gsize) 64 * 1024) /* the most in a piece */

typedef enum {
  HW_STOP_READY,
  HW_STOP_SAMPLE,    /* the bytes are the pieces, one after another, and the Python frames */
  HW_STOP_UNSAMPLED, /* the thread ran while the recorder took no samples */
  HW_STOP_THREAD_ENDED,
  HW_STOP_MAPS,    /* the bytes are the text of /proc/PID/maps, for the samples that follow */
  HW_STOP_REFUSED, /* the thread could not be traced, or given a timer */
  HW_STOP_LAST,

  /* Only of a program that is followed. */
  HW_STOP_PROGRAM_STARTED, /* by fork() or exec() */
  HW_STOP_THREAD_STARTED,
  HW_STOP_MISSED,       /* time that no tick saw */
  HW_STOP_GAINS_RIGHTS, /* from here on, the reasons for letting a process go */
  HW_STOP_USES_PTRACE,
  HW_STOP_UNREADABLE,
} HwStopKind;

typedef struct {
  guint64 address;
  gsize size;
} HwStopPiece;

typedef struct {
  HwStopKind kind;
  guint32 pid;
  guint32 tid;
  char name[16];
  int refusal;    /* an errno */
  guint32 parent; /* of a program that was started by fork() */
  int status;     /* of a thread that ended, as from wait(), or -1 */
  gboolean is_32_bit;
  gboolean slept; /* this and @seen as in HwTickSample */
  gint64 time;    /* nanoseconds of CLOCK_MONOTONIC */
  gint64 cpu;     /* used since its last sample */
  gint64 seen;
  guint64 registers[HW_N_KERNEL_REGISTERS];
  HwStopPiece pieces[HW_STOP_N_PIECES]; /* the first is the stack */
  gsize python;                         /* where an HwPythonStack starts in the bytes, or 0 */
  gsize size;
  guint8 bytes[];
} HwStop;

/* @copy borrows from @self, which is a sample. */
static inline void
hw_stop_get_copy (const HwStop *self, HwStackCopy *copy)
{
  const guint8 *bytes = self->bytes;

  hw_stack_copy_set_registers (copy, self->registers, self->is_32_bit);
  for (gsize i = 0; i < HW_STOP_N_PIECES; i++) {
    const HwStopPiece *piece = &self->pieces[i];

    *(i == 0 ? &copy->stack : &copy->others[i - 1]) =
        (HwUnwindView){ piece->address, piece->address + piece->size, bytes };
    bytes += piece->size;
  }
  if (self->python != 0)
    copy->python = (gconstpointer) (self->bytes + self->python);
}
