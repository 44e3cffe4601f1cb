/* The table of file formats: opens any profile, and exports a query's result. Any thread.
 *
 * Every @progress and @cancellable may be NULL. */
#pragma once

#include "engine/base/hw-progress.h"
#include "engine/formats/hw-input.h"
#include "engine/model/hw-profile.h"
#include "engine/query/hw-query.h"

#include <gio/gio.h>

/* A sniffer sees at least this much of a file, or all of it. */
#define HW_SNIFF_SIZE (256U << 10)

/* `perf record --threads` writes a folder, in which this file stands for the whole. */
#define HW_PERF_FOLDER_HEADER "data"

/* What an exporter is asked to write. It owns none of it. */
typedef struct {
  HwProfile *profile;
  const HwQuery *query;
  HwProgress progress;
  gpointer progress_data;
  GCancellable *cancellable;
  gboolean include_arguments; /* the user asked for the whole command line */
} HwExport;

/* Arguments often hold secrets, and exports are passed around. So an exporter never reads
 * info.command, but asks for as much of it as @job may show: as new words, or as one new line.
 * Both return NULL if the profile names no program. */
GStrv hw_export_dup_command (const HwExport *job);
char *hw_export_join_command (const HwExport *job);

typedef struct {
  const char *name;      /* as --format takes it */
  const char *title;     /* pass it through gettext */
  const char *extension; /* with its dot */

  /* Both are NULL for a format that is only written. @head ends with a NUL. */
  gboolean (*sniff) (const char *head, gsize length);
  HwProfile *(*import) (HwInput *input, GError **error);

  /* NULL for a format that is only read. @stream stays open. */
  gboolean (*export) (const HwExport *job, GOutputStream *stream, GError **error);
  /* Whether to offer the export for @profile. NULL for always. */
  gboolean (*suits) (const HwProfile *profile);
} HwFormat;

/* The rows last for ever. */
const HwFormat *hw_formats_list (gsize *n_formats);
/* Returns a new list, for a message: the titles of what can be read, or else the names of what can
 * be written. */
char *hw_formats_join (gboolean readable);
/* Returns the format called @name if it can be written, or else HW_ERROR_USAGE. */
const HwFormat *hw_formats_find_exporter (const char *name, GError **error);

static inline gboolean
hw_is_standard_stream (const char *path)
{
  return path == NULL || g_str_equal (path, "-");
}

/* Returns a new profile from a session or another tool's file, recognised by its content. @path
 * may be "-" for standard input. What was skipped or repaired is among its messages, as warnings.
 * info.origin is NULL for a session that Hotwick recorded, and info.format_version is 0 unless the
 * file is a session. */
HwProfile *hw_formats_load (const char *path, HwProgress progress, gpointer data,
                            GCancellable *cancellable, GError **error);
/* Returns a new input for any file, or for standard input. The error does not name it. */
HwInput *hw_formats_open (const char *path, HwProgress progress, gpointer data,
                          GCancellable *cancellable, GError **error);

/* Writes @job in the format called @name. @path may be NULL or "-" for standard output. A failure
 * leaves an existing file as it was. */
gboolean hw_formats_export (const HwExport *job, const char *name, const char *path,
                            GError **error);
/* The same, to a @stream that stays open. */
gboolean hw_formats_export_to_stream (const HwExport *job, const char *name, GOutputStream *stream,
                                      GError **error);
/* The same, with one file for each thread in @folder, which is made if it is missing. */
gboolean hw_formats_export_per_thread (const HwExport *job, const char *name, const char *folder,
                                       GError **error);
