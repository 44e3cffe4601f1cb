/* Which method's machine code was at an address, at any time in one process. One thread. */
#pragma once

#include "wire/hw-managed-records.h"

#include <glib.h>

typedef struct _HwCodeMap HwCodeMap;

/* It belongs to its map, and lasts as long. */
typedef struct {
  guint64 start;
  guint32 size;
  guint32 method;
  gint64 since;
  gint64 until; /* G_MAXINT64, until other code takes its place */
  guint32 n_entries;
  HwIlMapEntry entries[];
} HwCode;

HwCodeMap *hw_code_map_new (void);
void hw_code_map_free (HwCodeMap *self);

/* @record has its full size. Returns NULL if it makes no sense. */
const HwCode *hw_code_map_add (HwCodeMap *self, const HwCodeRecord *record, gint64 time);

/* For a @time before any code was known at @address, returns the first that was. May be NULL. */
const HwCode *hw_code_map_find (HwCodeMap *self, guint64 address, gint64 time);

static inline gboolean
hw_code_holds (const HwCode *self, guint64 address)
{
  return address - self->start < self->size;
}

/* The IL that some machine code may be from. Optimised code has no entry for some statements. */
typedef struct {
  gint32 offset; /* HW_NO_IL_OFFSET if it is not known */
  guint32 end;   /* the next offset that has an entry, or G_MAXUINT32; 0 if @offset is exact */
} HwIlRange;

HwIlRange hw_code_get_il_range (const HwCode *self, guint64 address);
