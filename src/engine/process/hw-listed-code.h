/* Names the code that one process lists in a perf map or a jitdump. Only for the recorder's thread.
 *
 * A JIT may hold its jitdump back in a buffer, so what was at an address can come to light long
 * after a sample. Until then the address gets a new frame for each short stretch of time, which is
 * named once the file has got that far. */
#pragma once

#include "engine/process/hw-archive.h"
#include "engine/symbols/hw-symbolizer.h"

typedef struct _HwListedCode HwListedCode;

/* It borrows all three. @archive is NULL for a process that is running now. @origin is time 0, by
 * CLOCK_MONOTONIC. */
HwListedCode *hw_listed_code_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint32 pid,
                                  const HwArchive *archive, gint64 origin);
void hw_listed_code_free (HwListedCode *self);

/* The process has mapped its jitdump from @path. */
void hw_listed_code_note_jitdump (HwListedCode *self, const char *path);

/* Returns the frame for the code that was at @address at @time, or HW_NONE. */
guint32 hw_listed_code_find (HwListedCode *self, guint64 address, gint64 time);
/* The same, by what has been read so far. The frame is never named again. */
guint32 hw_listed_code_find_known (HwListedCode *self, guint64 address, gint64 time);
/* Reads the files for the last time, and warns of any damage. */
void hw_listed_code_finish (HwListedCode *self);
