/* Reads or writes one file on a worker thread, with progress and a way to cancel. Call these from
 * the main thread. */
#pragma once

#include "engine/model/hw-profile.h"
#include "engine/query/hw-query.h"

typedef struct _HwJob HwJob;

/* Called once on the main thread, after which the job is freed. @error is NULL on success. */
typedef void (*HwJobDone) (gpointer owner, HwJob *job, const GError *error);

/* These copy or hold their arguments. */
HwJob *hw_job_new_load (const char *path);
HwJob *hw_job_new_save (const char *path, HwProfile *profile, const char *view_state);
/* With @per_thread, @path is a folder. */
HwJob *hw_job_new_export (const char *path, HwProfile *profile, const HwQuery *query,
                          const char *format, gboolean per_thread);
HwJob *hw_job_new_write (const char *path, GBytes *bytes);

/* Holds the object @owner, and the application, until @done has returned. */
void hw_job_start (HwJob *self, gpointer owner, HwJobDone done);
void hw_job_cancel (HwJob *self);

/* From 0 to 1, or below 0 if unknown. */
double hw_job_get_fraction (HwJob *self);
/* These belong to @self. The title is such as "Opening “a.hotwick”…". */
const char *hw_job_get_title (HwJob *self);
const char *hw_job_get_path (HwJob *self);
/* What was loaded, once the job is done. */
HwProfile *hw_job_get_profile (HwJob *self);
