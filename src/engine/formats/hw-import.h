/* What all importers do alike: threads, weights that cannot overflow, and the account of what was
 * skipped. One thread at a time.
 *
 * The first failure is kept, and hw_import_finish() returns it, so an importer need not check each
 * call. */
#pragma once

#include "engine/formats/hw-decimal.h"
#include "engine/formats/hw-input.h"
#include "engine/formats/hw-limits.h"
#include "engine/model/hw-builder.h"

/* Stands in for a stack or a function that the file does not name. */
#define HW_NAME_UNKNOWN "[unknown]"
/* Processes and threads that have no number get one from here, above any real one. */
#define HW_FIRST_MADE_UP_ID 1000000000U

typedef struct _HwImport HwImport;

/* What a file may have only so many of. The first four are records, and each has that limit. */
typedef enum {
  HW_IMPORT_SAMPLES,     /* or events */
  HW_IMPORT_DETAILS,     /* the samples' times, weights or labels, where those are listed apart */
  HW_IMPORT_DEFINITIONS, /* what samples refer to */
  HW_IMPORT_LINKS,       /* between definitions, where those are listed apart */
  HW_IMPORT_LINES,       /* of text, but of perf's only those that start a sample */
  HW_IMPORT_VALUES,      /* the smallest parts of JSON and of pprof's samples; perf's lines */
  HW_N_IMPORT_PARTS,
} HwImportPart;

/* @input must outlive the import. @origin is the format's name. */
HwImport *hw_import_new (HwInput *input, const char *origin);
void hw_import_free (HwImport *self);
/* Samples go in through hw_import_sample(); all else may be added here. */
HwBuilder *hw_import_get_builder (HwImport *self);

/* Returns the profile, with its times moved so that the earliest is 0, and with qualifiers on the
 * names of functions that would read alike. Fails if it has no sample. */
HwProfile *hw_import_finish (HwImport *self, GError **error);

/* @format is a whole sentence, or several. */
void hw_import_fail (HwImport *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Fails because the file is past @limit. The finished profile is checked in any case, so this is
 * for where reading on would take too long or fill the memory. */
void hw_import_refuse (HwImport *self, HwLimit limit);
/* Adds @count to @part, and refuses the file if that is too many. Returns FALSE after any failure.
 */
gboolean hw_import_count (HwImport *self, HwImportPart part, gsize count);
/* Also notices that the profile has grown past a limit, so a loop that adds to it asks each turn.
 */
gboolean hw_import_has_failed (HwImport *self);
void hw_import_warn (HwImport *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Counts a line that is not understood. One warning gives the count, and quotes the first. */
void hw_import_skip_line (HwImport *self, guint64 number, const char *line, gsize length);

/* These return the row with the given ids, which is added at first sight. */
guint32 hw_import_process (HwImport *self, guint32 pid);
guint32 hw_import_thread (HwImport *self, guint32 pid, guint32 tid);
void hw_import_name_process (HwImport *self, guint32 process, const char *name, gssize length);
void hw_import_name_thread (HwImport *self, guint32 thread, const char *name, gssize length);

/* Returns the text of a name that the file refers to by number, or "" after a failure. Such a use
 * costs the file a few bytes however long the name is, so it counts towards a limit. */
const char *hw_import_reuse_name (HwImport *self, HwString name);

/* Interns the name of a function, demangled if need be. @length may be -1. */
HwString hw_import_symbol (HwImport *self, const char *symbol, gssize length);
/* The name for code in @module that has no symbol, such as "[libz.so]". @module may be HW_NONE. */
HwString hw_import_name_unknown (HwImport *self, guint32 module);

/* Returns HW_NONE for an empty @path. */
guint32 hw_import_module (HwImport *self, const char *path, gssize length, const char *build_id);
/* Returns a frame that is one function, of its module's kind. @module and @file may be HW_NONE. */
guint32 hw_import_frame (HwImport *self, HwString name, guint32 module, guint32 file, guint32 line);
/* The same for a bare name, but quick enough to call for each frame of each sample. */
guint32 hw_import_named_frame (HwImport *self, const char *name, gssize length);
/* The kind of code that @name in @module seems to be. */
HwCodeKind hw_import_guess_kind (HwImport *self, HwString name, guint32 module);

/* Returns HW_NONE, with a warning, when there are too many. Weights for that are ignored. */
guint32 hw_import_metric (HwImport *self, const char *name, HwUnit unit);
/* Makes @metric the first of the finished profile, which is the one shown by default. */
void hw_import_prefer_metric (HwImport *self, guint32 metric);
/* Weights below zero in @metric bring no warning. */
void hw_import_expect_negative (HwImport *self, guint32 metric);

/* Makes @time part of the profile, and of @thread's life unless that is HW_NONE. Returns @time, or
 * the nearest time that can be stored. */
gint64 hw_import_note_time (HwImport *self, guint32 thread, gint64 time);

/* These return a sample that weighs nothing yet. @stack may be HW_NONE. An untimed sample is shared
 * by all calls with the same thread and stack. */
guint32 hw_import_sample (HwImport *self, gint64 time, guint32 thread, guint32 stack);
guint32 hw_import_untimed_sample (HwImport *self, guint32 thread, guint32 stack);
/* Adds @weight. The metric gets as many decimals as its weights need and its total allows. A
 * negative one brings a warning. */
void hw_import_weigh (HwImport *self, guint32 sample, guint32 metric, HwDecimal weight);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwImport, hw_import_free)
