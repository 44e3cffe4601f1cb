/* Reads a perf map, in which a JIT lists the names of its code, as that adds to it. The format has
 * no times, so a later line wins. One thread at a time. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct _HwPerfMap HwPerfMap;

/* Takes @file. */
HwPerfMap *hw_perf_map_new (FILE *file);
void hw_perf_map_free (HwPerfMap *self);

/* Takes in the lines that are new. With @is_final, it then closes the file. */
void hw_perf_map_read (HwPerfMap *self, gboolean is_final);
/* Returns the name of the code at @address, which lasts until the next read, or NULL. */
const char *hw_perf_map_find (HwPerfMap *self, guint64 address);

gboolean hw_perf_map_is_damaged (const HwPerfMap *self);
/* Whether it lists a method of Java's. */
gboolean hw_perf_map_has_java (const HwPerfMap *self);
