/* The decoded instructions of one function in a module's file, with their lines and the names of
 * what they call. It is immutable and counted, and any thread may read it. x86 only. */
#pragma once

#include "engine/symbols/native/hw-native-namer.h"

#define HW_MAX_LISTING_SIZE (1 << 20)

typedef struct {
  guint64 address;
  const char *text;
  const char *target;    /* the name of what it calls or jumps to, or NULL */
  const HwPlace *places; /* from the outermost function inward */
  guint32 n_places;
  gboolean may_stall;   /* it reads memory, divides or enters the kernel, and then goes on */
  gboolean repeats;     /* an interrupt can come in its middle */
  gboolean starts_loop; /* a conditional jump leads back to it */
} HwInstruction;

typedef struct {
  char *build_id;
  guint64 start;
  guint64 end;
  const HwInstruction *instructions;
  guint32 n_instructions;

  /*< private >*/
  HwBatch names;
} HwListing;

/* Lists the function that holds @address. Returns NULL if the file does not say where that starts
 * and ends, or if it is longer than HW_MAX_LISTING_SIZE. Call it inside hw_image_guard_begin(). */
HwListing *hw_listing_new (HwNativeNamer *namer, guint64 address);
HwListing *hw_listing_ref (HwListing *self);
void hw_listing_unref (HwListing *self);

/* Returns the index of the instruction that holds @address, which is in the function. */
guint32 hw_listing_find (const HwListing *self, guint64 address);
