/* What the files of HwAnalysis share with each other. Main thread only. */
#pragma once

#include "ui/analysis/hw-analysis.h"
#include "ui/analysis/hw-job.h"

#define HW_N_RESULTS 11

struct _HwAnalysis {
  GObject parent_instance;

  HwProfile *profile;
  HwProfile *baseline;
  HwQuery *query;
  GPtrArray *undo; /* of HwQuery */
  GPtrArray *redo;

  /* Keys and paths outlive a tree; the nodes are looked up again in each new one. */
  HwKey *selection;
  HwPath *selected_path;
  guint32 selected_node;
  HwPath *zoom_path;
  guint32 zoom_node;

  HwSearch *search;
  GError *search_error;
  GSimpleActionGroup *actions;

  HwJob *jobs[HW_N_RESULTS]; /* in the order of the bits of HwParts */
  guint watchers[HW_N_RESULTS];
  gboolean busy;
};

/* Asks for whatever results are now out of date, and tells the views. */
void hw_analysis_changed (HwAnalysis *self, HwParts parts);
/* Moves the query to the end of @to, and takes the last of @from in its place. */
void hw_analysis_travel (HwAnalysis *self, GPtrArray *from, GPtrArray *to);
void hw_analysis_find_nodes (HwAnalysis *self);

void hw_analysis_init_jobs (HwAnalysis *self, HwJobDone done);
void hw_analysis_submit_jobs (HwAnalysis *self, gboolean urgent);

void hw_analysis_init_options (HwAnalysis *self);
void hw_analysis_init_actions (HwAnalysis *self);
void hw_analysis_update_actions (HwAnalysis *self);
