/* A main window: the start page, or one session. Main thread only.
 *
 * Its actions:
 *
 *   win.record   win.record-example   win.pause   win.stop   win.end-program
 *   win.take-snapshot
 *   win.open     win.open-path (ay)   win.recover (ay)       win.close
 *   win.save     win.save-as          win.export (s)         win.export-threads (s)
 *   win.export-image                  win.show-output
 *   win.compare  win.compare-window (u)                      win.compare-previous */
#pragma once

#include "ui/state/hw-document.h"

#include <adwaita.h>

#define HW_TYPE_WINDOW (hw_window_get_type ())
G_DECLARE_FINAL_TYPE (HwWindow, hw_window, HW, WINDOW, AdwApplicationWindow)

/* The window belongs to @application. */
HwWindow *hw_window_new (GtkApplication *application);
/* It belongs to @self. NULL on the start page. */
HwDocument *hw_window_get_document (HwWindow *self);

/* Loads the file at the absolute @path, after any others that are waiting. It is shown here if the
 * window is empty by then, or else in a new window. */
void hw_window_open (HwWindow *self, const char *path);
/* Records @command in our own folder, or shows it in the form with the reason why not. */
void hw_window_record_command (HwWindow *self, const char *const *command);
/* Says that there are unsaved recordings, if there are, for a start that skips the start page. */
void hw_window_offer_drafts (HwWindow *self);
