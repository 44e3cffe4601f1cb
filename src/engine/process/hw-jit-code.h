/* Names the code of one process that is in no file: as its runtime announces it, or else as its
 * perf map or jitdump lists it. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-archive.h"
#include "engine/process/hw-code-map.h"
#include "engine/process/hw-managed-names.h"
#include "unwind/hw-unwind.h"

/* What is particular to the code of one runtime. */
typedef struct {
  const char *stub_name;    /* for code that it does not announce, or NULL for the address */
  gboolean has_mono_frames; /* from outside, a frame is left by reading its method's prologue */
  const HwUnwindHook *blocked_hook; /* helps the walk of a blocked thread; may be NULL */
} HwJitTraits;

typedef struct _HwJitCode HwJitCode;

/* It borrows all three. @archive is NULL for a process that is running now. */
HwJitCode *hw_jit_code_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint32 pid,
                            const HwArchive *archive);
void hw_jit_code_free (HwJitCode *self);

/* Time 0, by CLOCK_MONOTONIC, unless that is 0. */
void hw_jit_code_set_origin (HwJitCode *self, gint64 origin);
/* The process has mapped its jitdump from @path. */
void hw_jit_code_note_jitdump (HwJitCode *self, const char *path);

/* From now on a runtime announces the code. @traits must outlast @self. */
void hw_jit_code_set_traits (HwJitCode *self, const HwJitTraits *traits);
/* @record has its full size. Fails if it makes no sense. */
gboolean hw_jit_code_announce (HwJitCode *self, const HwCodeRecord *record, gint64 time);

/* These belong to @self. The traits are NULL unless they have been set. */
const HwJitTraits *hw_jit_code_get_traits (const HwJitCode *self);
HwCodeMap *hw_jit_code_get_map (HwJitCode *self);
HwManagedNames *hw_jit_code_get_names (HwJitCode *self);

/* @word is a method's, or an address. The frame of an address that is not yet known gets its name
 * when that is. */
guint32 hw_jit_code_intern_frame (HwJitCode *self, HwFrameWord word, gint64 time);
/* Returns the frame from the perf map or the jitdump, or HW_NONE. */
guint32 hw_jit_code_find_listed (HwJitCode *self, guint64 address, gint64 time);
/* Reads the perf map and the jitdump for the last time. */
void hw_jit_code_finish (HwJitCode *self);
