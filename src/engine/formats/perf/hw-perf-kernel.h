/* Names the kernel's addresses in a perf.data. One thread at a time.
 *
 * The symbols are those of the running kernel if it is the same build, or else those in perf's
 * cache. Each boot moves the kernel as a whole, which the recorded address of one symbol undoes. It
 * moves each module apart, so their symbols hold only if the kernel has not moved. */
#pragma once

#include "engine/formats/hw-import.h"
#include "engine/process/hw-task-records.h"

typedef struct _HwPerfKernel HwPerfKernel;

/* It borrows both. */
HwPerfKernel *hw_perf_kernel_new (HwImport *import, const HwArchive *archive);
void hw_perf_kernel_free (HwPerfKernel *self);

/* Of the kernel or of a module. */
void hw_perf_kernel_add_mapping (HwPerfKernel *self, const HwMappingRecord *record);
/* Takes a PERF_RECORD_KSYMBOL, as for a BPF program. Returns FALSE if it is damaged. */
gboolean hw_perf_kernel_add_symbol (HwPerfKernel *self, const struct perf_event_header *record);

guint32 hw_perf_kernel_get_frame (HwPerfKernel *self, guint64 address);
