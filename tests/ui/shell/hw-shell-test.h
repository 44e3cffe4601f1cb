/* Runs the whole application inside a test, and does what users do most. Main thread only. */
#pragma once

#include "ui/harness/hw-ui-test.h"
#include "ui/shell/hw-window.h"

/* Starts the application, and returns its first window. */
HwWindow *hw_shell_launch (void);
/* The same, at the smallest size that must work. */
HwWindow *hw_shell_launch_small (void);
/* Fails if its contents have made the window grow. */
void hw_shell_assert_small (HwWindow *window);
/* Waits until every window has closed and no recording is under way, and ends the application. */
void hw_shell_wait_for_exit (void);
/* Destroys the windows without asking, ends the application, and deletes its history and drafts. */
void hw_shell_reset (void);
guint hw_shell_count_windows (void);
guint hw_shell_count_drafts (void);

/* Replaces the text of the form's field with this id, by typing. */
void hw_shell_fill (HwWindow *window, const char *id, const char *text);
/* Waits for a file dialog, and answers it with @path. */
void hw_shell_choose_file (const char *path);
/* Waits for a dialog that shows @text, and presses its @button. */
void hw_shell_answer (const char *text, const char *button);
/* Opens the main menu, and clicks these labels in turn. @second may be NULL. */
void hw_shell_use_menu (HwWindow *window, const char *first, const char *second);

/* These wait, and return what belongs to @window. */
HwDocument *hw_shell_wait_for_document (HwWindow *window);
HwDocument *hw_shell_wait_for_end (HwWindow *window);
/* Sums the first metric over the stacks that match the regular expression @pattern. */
gint64 hw_shell_sum (HwWindow *window, const char *pattern);

/* Returns new text: all that the Output page keeps, in a terminal or not. It is empty unless the
 * page is on screen. */
char *hw_shell_dup_output (HwWindow *window);
gboolean hw_shell_shows_output (HwWindow *window, const char *part);
/* Returns NULL unless one is on screen. */
GtkWidget *hw_shell_find_terminal (HwWindow *window);

/* A ticker is known by the scratch file that keeps it running. This makes the file. */
const char *hw_ticker_prepare (const char *name);
int hw_ticker_get_pid (const char *file);
/* Fails unless it goes on ticking. */
void hw_ticker_assert_running (const char *file);
gboolean hw_ticker_has_ended (int pid);
/* Starts one outside Hotwick, with no more rights than we have, and waits for its first tick. */
GSubprocess *hw_ticker_start (const char *file);
/* Starts one through the form, and waits for its first named samples. */
const char *hw_ticker_record (HwWindow *window, const char *name);
