/* Ties a widget to an analysis, so that hidden views cost nothing. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"

/* Calls @func with those of @parts that have changed, while @widget is mapped, and with all of them
 * when it is first mapped. Only the results that a mapped widget watches are computed. @self must
 * last as long as @widget can be shown. It takes no reference, because GTK may keep a widget that
 * had the pointer or the focus after its window has gone, and the profile must not stay with it. */
typedef void (*HwWatchFunc) (GtkWidget *widget, HwParts changed);
void hw_analysis_watch (HwAnalysis *self, GtkWidget *widget, HwParts parts, HwWatchFunc func);
