/* Reads a jitdump, in which a JIT tells when it made and moved its code, as that adds to it. Its
 * times are those of CLOCK_MONOTONIC. One thread at a time. */
#pragma once

#include "engine/process/hw-jit-names.h"

#include <stdio.h>

typedef struct _HwJitdump HwJitdump;

/* Takes @file. */
HwJitdump *hw_jitdump_new (FILE *file);
void hw_jitdump_free (HwJitdump *self);

/* Takes in the records that are new and whole. None is taken to be from after @now. With @is_final,
 * it then closes the file. */
void hw_jitdump_read (HwJitdump *self, gint64 now, gboolean is_final);
/* The time of the last record. What was at an address until then is settled. */
gint64 hw_jitdump_get_time (const HwJitdump *self);
gboolean hw_jitdump_is_damaged (const HwJitdump *self);

/* Returns something that stands for the code that was at @address at @time, or NULL. Otherwise it
 * fills @name, whose strings belong to @self. */
gconstpointer hw_jitdump_find (HwJitdump *self, guint64 address, gint64 time, HwJitName *name);
