/* What was allocated: each type with the functions that allocate it, or the reverse. Main thread
 * only. */
#pragma once

#include "ui/views/table/hw-outline.h"

#define HW_TYPE_TYPES_PAGE (hw_types_page_get_type ())
G_DECLARE_FINAL_TYPE (HwTypesPage, hw_types_page, HW, TYPES_PAGE, HwOutline)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_types_page_new (HwAnalysis *analysis);
