/* Reads the container of a .nettrace file, versions 4 and 5: its blocks, the headers of its events
 * and their stacks of addresses. It knows nothing of what an event means. One thread at a time. */
#pragma once

#include "engine/formats/hw-import.h"
#include "engine/formats/hw-pairs.h"
#include "engine/symbols/managed/hw-byte-reader.h"

#define HW_NETTRACE_MAGIC "Nettrace"

typedef enum {
  HW_NETTRACE_OTHER,
  HW_NETTRACE_RUNTIME,
  HW_NETTRACE_RUNDOWN, /* lists what is loaded, as the trace ends */
  HW_NETTRACE_SAMPLER,
  HW_NETTRACE_EVENT_PIPE,
  HW_N_NETTRACE_PROVIDERS
} HwNettraceProvider;

typedef struct {
  HwNettraceProvider provider;
  guint32 id;
  guint32 version;
  gint64 time;    /* nanoseconds since the trace began; events come in no order of time */
  guint32 tid;    /* the thread that it is about */
  guint32 writer; /* the thread that wrote it */
  guint32 stack;  /* an index into the stacks, or HW_NONE */
  HwByteReader payload;
} HwNettraceEvent;

/* A zeroed one is ready to read into. */
typedef struct {
  gint64 started_at; /* microseconds since 1970, or 0 */
  gint64 interval;
  guint32 pointer_size;
  guint32 pid;
  guint32 n_processors;

  HwPairs addresses; /* by hw_pairs_intern_id() */
  HwPairs stacks;    /* the caller's stack or HW_NONE, and an index into the addresses */

  guint64 n_lost; /* events that the runtime dropped */
  gboolean is_cut_short;
} HwNettraceStream;

/* A handler that leaves the payload's cursor failed has found damage. */
typedef void (*HwNettraceHandler) (HwNettraceEvent *event, gpointer data);

/* Reads all of @input. Damage fails @import. Returns FALSE, with HW_ERROR_TOO_NEW, only for a later
 * version of the format. */
gboolean hw_nettrace_stream_read (HwNettraceStream *self, HwInput *input, HwImport *import,
                                  HwNettraceHandler handler, gpointer data, GError **error);
void hw_nettrace_stream_clear (HwNettraceStream *self);

/* @size is 4 or 8. */
guint64 hw_nettrace_read_wide (HwByteReader *cursor, guint size);
/* Takes UTF-16 text and its terminator. Returns it as new UTF-8, which is empty after a failure. */
char *hw_nettrace_read_text (HwByteReader *cursor);
