/* The rows in which a heap is shown: one for each type, or for each step of a tree of types. */
#pragma once

#include "engine/query/hw-heading.h"

/* Made-up steps. */
#define HW_NAME_SEVERAL_ROOTS "[several roots]"
#define HW_NAME_NO_ROOT "[no known root]"
#define HW_NAME_MORE_STEPS "[more steps]"

typedef enum {
  HW_HEAP_ROW_TYPE,
  HW_HEAP_ROW_STATIC, /* a static field */
  HW_HEAP_ROW_MARKER, /* another root, or a made-up step */
} HwHeapRowKind;

typedef struct {
  gint64 objects;
  gint64 bytes;    /* of those objects themselves */
  gint64 retained; /* in a tree, the bytes of the row and of all below it */
} HwHeapAmounts;

typedef struct {
  HwHeading heading;
  guint32 parent; /* HW_NONE at the top */
  HwHeapRowKind kind;
  HwHeapAmounts now;
  HwHeapAmounts before; /* zero except in a comparison */
} HwHeapRow;

/* An outline, with the rows that retain most first, or in a comparison those that grew most. */
typedef struct {
  HwHeapRow *rows;
  guint32 n_rows;
} HwHeapRows;

/* In a comparison that is the change, and otherwise the amounts themselves. */
static inline HwHeapAmounts
hw_heap_row_get_growth (const HwHeapRow *self)
{
  return (HwHeapAmounts){ self->now.objects - self->before.objects,
                          self->now.bytes - self->before.bytes,
                          self->now.retained - self->before.retained };
}
