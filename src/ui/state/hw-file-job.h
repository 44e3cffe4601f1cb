/* Reads or writes one file on a worker thread, with progress and a way to cancel. Call these from
 * the main thread. */
#pragma once

#include "engine/model/hw-profile.h"
#include "engine/query/hw-query.h"
#include "engine/symbols/saved/hw-resymbolize.h"

typedef struct _HwFileJob HwFileJob;

/* Called once on the main thread, after which the job is freed. @error is NULL on success. */
typedef void (*HwFileJobDone) (gpointer owner, HwFileJob *job, const GError *error);

typedef GBytes *(*HwMakeBytes) (gconstpointer data, GError **error);

/* These copy or hold their arguments. */
HwFileJob *hw_file_job_new_load (const char *path);
HwFileJob *hw_file_job_new_save (const char *path, HwProfile *profile, const char *view_state);
/* With @per_thread, @path is a folder. */
HwFileJob *hw_file_job_new_export (const char *path, HwProfile *profile, const HwQuery *query,
                                   const char *format, gboolean per_thread,
                                   gboolean include_arguments);
/* Names @profile again. @folder may be NULL. */
HwFileJob *hw_file_job_new_names (HwProfile *profile, const char *folder, gboolean download);
/* Writes what @make, called on the worker thread, makes of @data. Takes @data. */
HwFileJob *hw_file_job_new_write (const char *path, HwMakeBytes make, gpointer data,
                                  GDestroyNotify free_data);

/* Holds the object @owner, and the application, until @done has returned. */
void hw_file_job_start (HwFileJob *self, gpointer owner, HwFileJobDone done);
void hw_file_job_cancel (HwFileJob *self);

/* From 0 to 1, or below 0 if unknown. */
double hw_file_job_get_fraction (HwFileJob *self);
/* These belong to @self. The title is such as "Opening “a.hotwick”…". */
const char *hw_file_job_get_title (HwFileJob *self);
const char *hw_file_job_get_path (HwFileJob *self);
/* What it was given, or once it is done, what was loaded. */
HwProfile *hw_file_job_get_profile (HwFileJob *self);
/* NULL unless a job for names has succeeded. */
const HwResymbolized *hw_file_job_get_names (HwFileJob *self);
