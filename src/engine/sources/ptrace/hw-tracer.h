/* hotwick-tracer PID INTERVAL all|first: stops another process's running threads for a moment each,
 * and copies their registers and stacks. INTERVAL is in nanoseconds.
 *
 * A thread is traced only for that moment, and waits for nobody else meanwhile. So the tracer is a
 * process of its own, outside the recorder's job: it is not suspended with the recorder. The kernel
 * lets the thread go if the tracer dies.
 *
 * Its standard input is a stream socket. It reads bytes that say whether to pause, and exits at
 * their end. It writes HwStop records. */
#pragma once

#include "engine/process/hw-stack-copy.h"

typedef enum {
  HW_STOP_READY,
  HW_STOP_SAMPLE,    /* the bytes are the stack */
  HW_STOP_UNSAMPLED, /* the thread ran while the recorder took no samples */
  HW_STOP_THREAD_ENDED,
  HW_STOP_MAPS,    /* the bytes are the text of /proc/PID/maps, for the samples that follow */
  HW_STOP_REFUSED, /* the thread could not be traced */
  HW_STOP_PROCESS_ENDED,
} HwStopKind;

typedef struct {
  HwStopKind kind;
  guint32 tid;
  int refusal; /* an errno */
  gboolean is_32_bit;
  gint64 time; /* nanoseconds of CLOCK_MONOTONIC */
  gint64 cpu;  /* used since its last sample */
  guint64 registers[HW_N_KERNEL_REGISTERS];
  guint64 address; /* of the stack's first byte */
  gsize size;
  guint8 bytes[];
} HwStop;
