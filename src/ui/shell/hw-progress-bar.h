/* Shows a job's progress, with a button to cancel it. A short job is never shown. Main thread only.
 */
#pragma once

#include "ui/state/hw-file-job.h"

#include <adwaita.h>

#define HW_TYPE_PROGRESS_BAR (hw_progress_bar_get_type ())
G_DECLARE_FINAL_TYPE (HwProgressBar, hw_progress_bar, HW, PROGRESS_BAR, AdwBin)

/* Set NULL before @job is freed. */
void hw_progress_bar_set_job (HwProgressBar *self, HwFileJob *job);
