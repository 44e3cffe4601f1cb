/* What one window shows: a profile, where it came from, and whether it is safe on disk. Main thread
 * only. */
#pragma once

#include "engine/session/hw-session.h"
#include "ui/analysis/hw-analysis.h"
#include "ui/state/hw-draft.h"

/* Owns its members. Others only read them, but for `unwanted`. */
typedef struct {
  HwAnalysis *analysis;
  char *name;                /* to show */
  HwSession *session;        /* NULL unless it was recorded here */
  HwStartedProgram *program; /* what that started or, after a stop, attached to again; or NULL */
  HwDraft *draft;            /* NULL unless it is unsaved */
  char *path;                /* where Save writes; NULL if it must ask */
  char *source;              /* the file it was opened from, or NULL */
  gboolean live;             /* the session has yet to end */
  gboolean stopping;         /* and has been asked to */
  gboolean has_new_names;    /* that are not saved */
  gboolean unwanted;         /* the user chose to discard it */
} HwDocument;

/* Makes the draft and a session that has not started. The options' output is ignored. */
HwDocument *hw_document_new_recording (const HwOptions *options, GError **error);
gboolean hw_document_start (HwDocument *self, GError **error);
/* In place of that, call hw_session_start_async() on the session, and this from its callback. */
gboolean hw_document_start_finish (HwDocument *self, GAsyncResult *result, GError **error);
/* Takes @draft, which is NULL unless @path is an unsaved recording's. */
HwDocument *hw_document_new_opened (HwProfile *profile, const char *path, HwDraft *draft);

/* Frees @self. It stops a recording that is going on, and leaves the program running. An unsaved
 * recording stays on disk to be offered again, unless it is empty or unwanted. */
void hw_document_close (HwDocument *self);

/* It belongs to @self. */
HwProfile *hw_document_get_profile (HwDocument *self);
/* @profile is its own, named again. */
void hw_document_take_names (HwDocument *self, HwProfile *profile);
/* With @end_program, it also ends one that runs on after its recording. */
void hw_document_stop (HwDocument *self, gboolean end_program);
/* Whether it started a program, which is then its to end and to show the output of. */
gboolean hw_document_has_program (HwDocument *self);
/* Whether its program is still running, whatever has become of the recording. */
gboolean hw_document_can_end_program (HwDocument *self);
/* Whether samples are being taken, or could be after a pause. */
gboolean hw_document_is_recording (HwDocument *self);
/* Whether discarding it would lose something. */
gboolean hw_document_needs_saving (HwDocument *self);
/* Whether writing to @path would destroy the other tool's file that it came from. */
gboolean hw_document_is_imported_from (HwDocument *self, const char *path);
void hw_document_mark_saved (HwDocument *self, const char *path);

/* Returns a new line, such as "Recording · 12.4 s · 12,380 samples". */
char *hw_document_dup_status (HwDocument *self);
/* Returns a new name for a file with @extension. */
char *hw_document_suggest_name (HwDocument *self, const char *extension);
