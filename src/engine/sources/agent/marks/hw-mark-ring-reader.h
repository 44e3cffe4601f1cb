/* Takes the records out of one ring of marks: see hw-mark-ring.h. It trusts nothing there, and
 * never writes to it. One thread at a time. */
#pragma once

#include "wire/hw-mark-ring.h"

#include <glib.h>

#define HW_MARK_SCRATCH_SIZE (64u * 1024)

typedef struct {
  const HwMarkHeader *header; /* the body follows */
  guint32 size;               /* of the body */
  HwMarkPlace next;
  guint64 n_lost; /* records that were overwritten before they were read */
  gboolean has_ended;
  gboolean is_damaged; /* nothing more is read then */
} HwMarkRingReader;

/* @record is a copy, of at least an HwMarkRecord's size. Returns FALSE if it makes no sense. */
typedef gboolean (*HwMarkHandler) (gpointer data, const HwMarkRecord *record);

/* Maps the ring in @fd into @self. Fails for a file that is no ring, or that could shrink. */
gboolean hw_mark_ring_reader_map (HwMarkRingReader *self, int fd);
void hw_mark_ring_reader_unmap (HwMarkRingReader *self);

/* Hands on the records that there are by now. @scratch has HW_MARK_SCRATCH_SIZE bytes. */
void hw_mark_ring_reader_drain (HwMarkRingReader *self, guint8 *scratch, HwMarkHandler handler,
                                gpointer data);
