/* A function's instructions with what each cost. See hw-query.h for threads and errors; this also
 * reads files.
 *
 * It covers every copy of the function that has a cost. Of one that was inlined, it has only the
 * instructions that came from it. A module's file is read only if it has the recorded build id. */
#pragma once

#include "engine/query/hw-frame-costs.h"

/* Copies beyond these, the cheapest, are not listed. */
#define HW_MAX_LISTINGS 32

typedef struct {
  guint64 address;
  const char *text;
  const char *target;  /* what it calls or jumps to; "+0x1c" inside the function. May be NULL */
  const char *inlined; /* the innermost function that was inlined here, or NULL */
  const char *file;    /* NULL if the line is unknown */
  guint32 line;        /* in the function's own file, even for inlined code; or 0 */
  guint32 module;
  gint64 self;          /* of the samples that were taken here */
  gint64 total;         /* with what it calls */
  gboolean follows_gap; /* it is not next to the row before */
  /* A sample lands after a slow instruction, and this is the likely cause of the next row's. */
  gboolean stalls;
} HwInstructionCost;

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  gint64 total; /* of all the query's samples */
  gint64 function_total;
  gint64 unlisted;    /* the part of that which no row has */
  char *problem;      /* a sentence on why, or NULL */
  gboolean is_native; /* it could be listed, if its file were at hand */
  const HwInstructionCost *rows;
  guint32 n_rows;
  guint32 hot_row; /* the costliest, or the one that stalls before it; HW_NONE if there are none */

  /*< private >*/
  GPtrArray *listings;
} HwDisassembly;

/* What @earlier has already read is not read again. It may be NULL. */
HwDisassembly *hw_disassembly_new (HwProfile *profile, const HwQuery *query, const HwKey *function,
                                   const HwDisassembly *earlier, GCancellable *cancellable,
                                   GError **error);
HwDisassembly *hw_disassembly_ref (HwDisassembly *self);
void hw_disassembly_unref (HwDisassembly *self);

/* Returns new text: the instruction, and its target in angle brackets. */
char *hw_instruction_cost_dup_text (const HwInstructionCost *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDisassembly, hw_disassembly_unref)
