/* Turns one agent's records of threads and samples into rows, and accounts for all the CPU time of
 * its process: what no sample stands for goes under [unsampled]. Only for the recorder's thread. */
#pragma once

#include "engine/sources/agent/hw-agent-parts.h"

typedef struct _HwCpuAccount HwCpuAccount;

/* It borrows both. @previous, unless NULL, is of the program that the process ran before. */
HwCpuAccount *hw_cpu_account_new (HwAgentContext *agent, HwAgentParts *parts,
                                  const HwCpuAccount *previous);
void hw_cpu_account_free (HwCpuAccount *self);

/* The process's CPU time that has been accounted for. */
gint64 hw_cpu_account_get_total (const HwCpuAccount *self);
/* Before the first record: the first @cpu of it has been accounted for elsewhere. */
void hw_cpu_account_skip (HwCpuAccount *self, gint64 cpu);

/* Each fails if the record makes no sense. */
gboolean hw_cpu_account_read_thread (HwCpuAccount *self, const HwThreadRecord *record);
gboolean hw_cpu_account_read_name (HwCpuAccount *self, const HwTextRecord *record);
gboolean hw_cpu_account_read_sample (HwCpuAccount *self, const HwSampleRecord *record);

/* Call it before each drain but the last. */
void hw_cpu_account_update (HwCpuAccount *self);
/* After the last, at @time. @total is the process's CPU time, or 0 for the last that was read. */
void hw_cpu_account_close (HwCpuAccount *self, guint64 total, gint64 time);
