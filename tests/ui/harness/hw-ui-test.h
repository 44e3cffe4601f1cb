/* Drives real widgets on a private X server, with real pointer and key events. Main thread only.
 *
 * Set HW_TEST_SCREENSHOTS to a folder to keep what hw_ui_screenshot() sees, and
 * ADW_DEBUG_COLOR_SCHEME=prefer-dark to see it dark. */
#pragma once

#include "support/hw-test-run.h"

#include <adwaita.h>

/* Call it in place of g_test_init(). It starts Xvfb, which ends with this program, moves the home
 * and XDG folders to scratch, cuts off the session bus, makes warnings fatal, turns animations off
 * and initialises libadwaita. Without Xvfb or xdotool the program exits as skipped, or fails in CI.
 */
void hw_ui_test_init (int *argc, char ***argv);

/* Runs the main loop until @condition holds, and fails if it does not within a minute. */
#define hw_ui_wait_until(condition)                                                                \
  for (gint64 hw_since = g_get_monotonic_time (); !(condition);)                                   \
  hw_ui_wait_step (hw_since, G_STRLOC, #condition)

void hw_ui_wait_step (gint64 since, const char *place, const char *condition);

/* Shows @window, and waits until it is drawn and has the keyboard. */
void hw_ui_present (gpointer window);
/* Presents a new window around @child. The caller destroys the window. */
GtkWindow *hw_ui_show (gpointer child, int width, int height);
/* Handles the waiting events, and waits until @widget's window has been laid out and drawn. */
void hw_ui_settle (gpointer widget);
/* Waits until @widget's window stops drawing frames, and fails if it never does. */
void hw_ui_wait_for_quiet (gpointer widget);

/* These search @root and its descendants, depth first, for a widget that is on screen. With a NULL
 * @root they search every window. They return NULL if there is none. */
gpointer hw_ui_find_type (gpointer root, GType type);
/* By its id in a template, or its widget name. */
gpointer hw_ui_find_id (gpointer root, const char *id);
/* A label or inscription whose shown text is exactly @text. */
gpointer hw_ui_find_label (gpointer root, const char *text);
/* Returns a new string: the text of each label and inscription on screen, one to a line. */
char *hw_ui_get_text (gpointer root);
/* Whether that text contains @part. */
gboolean hw_ui_shows (gpointer root, const char *part);

/* Real input. Places are in @widget's coordinates. Each call settles before it returns, but wait
 * for the effect with hw_ui_wait_until(). */
void hw_ui_move (gpointer widget, double x, double y);
/* Buttons 4 and 5 turn the wheel. */
void hw_ui_click_at (gpointer widget, double x, double y, int button, int count);
/* While it is on, two clicks in one place are a double click, however slowly they arrive. While it
 * is off, as at first, none are. */
void hw_ui_allow_double_clicks (gboolean allow);
/* Scrolls a page to @widget if need be, and clicks its middle. */
void hw_ui_click (gpointer widget);
/* Waits for a label with @text below @root, and clicks it. */
void hw_ui_click_label (gpointer root, const char *text);
void hw_ui_drag (gpointer widget, double from_x, double from_y, double to_x, double to_y);
/* These give the keyboard to @widget's window, and leave the focus within it where it is. @keys is
 * as xdotool takes it: "ctrl+s", "Return". */
void hw_ui_key (gpointer widget, const char *keys);
void hw_ui_type (gpointer widget, const char *text);
/* Runs xdotool with these arguments, for anything else. */
void hw_ui_xdotool (const char *first, ...) G_GNUC_NULL_TERMINATED;

/* Writes NAME.png: the part of the screen that @widget covers, menus and dialogs included. */
void hw_ui_screenshot (gpointer widget, const char *name);
