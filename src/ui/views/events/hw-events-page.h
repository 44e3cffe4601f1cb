/* The totals of the events in the chosen range, by category and name. Main thread only. */
#pragma once

#include "ui/views/table/hw-table-view.h"

#define HW_TYPE_EVENTS_PAGE (hw_events_page_get_type ())
G_DECLARE_FINAL_TYPE (HwEventsPage, hw_events_page, HW, EVENTS_PAGE, HwTableView)

/* Borrows @analysis, as hw_analysis_watch() does. */
GtkWidget *hw_events_page_new (HwAnalysis *analysis);
/* Whether @profile has anything for the page. */
gboolean hw_events_page_applies (const HwProfile *profile);
