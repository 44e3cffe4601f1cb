/* One recording: starts the target, gathers its data on a background thread and writes the file.
 *
 * Call these from the thread that made the session. Signals arrive on the main context that was
 * that thread's default:
 *
 *   session-started ()                  the program is running
 *   register-failed (GError *error)     an agent did not report in; the recording goes on
 *   deregister-failed (GError *error)   an agent did not confirm that it stopped
 *   output-updated ()                   there is more for hw_session_take_output()
 *   profile-updated ()                  hw_session_get_profile() has a newer snapshot
 *   session-ended ()                    once, last of all; the file is closed
 *
 * One more comes first, from within the start and on its thread:
 *
 *   program-starting ()                 the program inherits nothing that changes from now on
 *
 * A started session holds a reference to itself until it has ended. */
#pragma once

#include "engine/model/hw-profile.h"
#include "engine/recording/hw-options.h"
#include "engine/session/hw-started-program.h"
#include "engine/symbols/common/hw-downloads.h"

#include <gio/gio.h>

#define HW_TYPE_SESSION (hw_session_get_type ())
G_DECLARE_FINAL_TYPE (HwSession, hw_session, HW, SESSION, GObject)

/* Copies @options. */
HwSession *hw_session_new (const HwOptions *options);
const HwOptions *hw_session_get_options (HwSession *self);

/* Checks the program and the output file, and starts the program. After a failure no more signals
 * are emitted, and a file that was already there is untouched. */
gboolean hw_session_start (HwSession *self, GError **error);
/* The same on another thread, for a process that may take long to answer. Until @callback has
 * called hw_session_start_finish(), which it must, only the options may be read. */
void hw_session_start_async (HwSession *self, GAsyncReadyCallback callback, gpointer data);
gboolean hw_session_start_finish (HwSession *self, GAsyncResult *result, GError **error);

/* From the start until session-ended: that of the program or the process attached to, or 0. */
guint32 hw_session_get_pid (HwSession *self);

void hw_session_set_paused (HwSession *self, gboolean paused);
gboolean hw_session_get_paused (HwSession *self);

/* In heap mode, asks each .NET or Mono program for a snapshot, which comes with a later profile. */
void hw_session_take_snapshot (HwSession *self);

/* In heap mode, these three first wait for a last snapshot, unless symbols are skipped. */
/* Ends the recording and leaves the program running. */
void hw_session_stop (HwSession *self);
/* Ends the program and its descendants, with SIGTERM and then SIGKILL, and so the recording. */
void hw_session_end_program (HwSession *self);
/* Sends a signal to the program alone. */
void hw_session_send_signal (HwSession *self, int number);
/* After the recording has ended, gives up on the names that are still being looked up. */
void hw_session_skip_symbols (HwSession *self);
/* Whether the recording has ended and only names are still awaited. Changes with profile-updated.
 */
gboolean hw_session_is_naming (HwSession *self);

/* Whether debug information is being downloaded, and if so which. Ask with each profile-updated. */
gboolean hw_session_get_download (HwSession *self, HwDownload *download);
/* Makes do with the names on this machine. The recording goes on. */
void hw_session_cancel_downloads (HwSession *self);

/* The newest snapshot, which belongs to @self. Never NULL once started. The agents' log is in its
 * messages. */
HwProfile *hw_session_get_profile (HwSession *self);

/* It belongs to @self, and is of use only if the output is captured. */
HwStartedProgram *hw_session_get_program (HwSession *self);
/* As hw_console_take() for that program. */
char *hw_session_take_output (HwSession *self);
/* Whether the program has exited, and the recording went on for its descendants. Ask with each
 * profile-updated. */
gboolean hw_session_outlasts_program (HwSession *self);

/* After session-ended: why the recording failed or the file is not whole, or NULL. The profile
 * still holds all that was recorded. */
const GError *hw_session_get_error (HwSession *self);
/* After session-ended: whether the output file was made. It is not if nothing could be recorded. */
gboolean hw_session_has_file (HwSession *self);
/* After session-ended: where the session that was at the output's path is now, or NULL. */
const char *hw_session_get_backup (HwSession *self);
/* After session-ended: whether descendants of the program were still running. */
gboolean hw_session_left_children (HwSession *self);
