/* The locks that threads waited for, with their waiters and holders. Main thread only. */
#pragma once

#include "ui/views/table/hw-outline.h"

#define HW_TYPE_LOCKS_PAGE (hw_locks_page_get_type ())
G_DECLARE_FINAL_TYPE (HwLocksPage, hw_locks_page, HW, LOCKS_PAGE, HwOutline)

GtkWidget *hw_locks_page_new (HwAnalysis *analysis);
