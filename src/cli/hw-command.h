/* What the commands of hotwick-cli share: exit statuses, parsing and messages. Main thread. */
#pragma once

#include "engine/model/hw-profile.h"

/* Scripts depend on these. */
typedef enum {
  HW_EXIT_OK = 0,
  HW_EXIT_BAD_INPUT = 1,
  HW_EXIT_BAD_USAGE = 2,
  HW_EXIT_OVER_THRESHOLD = 3,
} HwExit;

/* Rows for a table of GOptionEntry. Text is taken as a file name, which GLib does not convert from
 * the locale's character set. */
/* clang-format off */
#define HW_OPTION_OUTPUT(path) \
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, (path), \
    N_("Write to this file instead of standard output"), N_("OUT") }
#define HW_OPTION_JSON(flag) { "json", 0, 0, G_OPTION_ARG_NONE, (flag), N_("Print JSON") }
#define HW_OPTION_LIMIT(number) \
  { "limit", 'n', 0, G_OPTION_ARG_INT, (number), N_("Print at most this many rows"), N_("N") }
/* clang-format on */

/* Each returns the exit status. argv[0] is the command's name. */
int hw_command_record (int argc, char **argv);
int hw_command_info (int argc, char **argv);
int hw_command_report (int argc, char **argv);
int hw_command_export (int argc, char **argv);
int hw_command_diff (int argc, char **argv);
int hw_command_symbolize (int argc, char **argv);

/* Prints a line to standard error, after the program's name, with control characters escaped. */
void hw_command_say (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Says how the command was misused and where its help is. Returns HW_EXIT_BAD_USAGE. */
int hw_command_misused (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Says what @error holds, and returns the status for it. A closed pipe is no failure. */
int hw_command_fail (const GError *error);

/* Returns a new context. @summary and @examples go before and after the options in --help. */
GOptionContext *hw_command_new_context (const char *parameters, const char *summary,
                                        const char *examples, const GOptionEntry *entries);
/* For the commands that read files: parses the options, and leaves one to @n_files names from
 * argv[1], and a NULL. From then on, a closed pipe is an error of the write and not a signal. */
gboolean hw_command_parse (GOptionContext *context, int argc, char **argv, int n_files,
                           GError **error);
/* Fails if @output, which may be NULL, is the file at @path. */
gboolean hw_command_spare_input (const char *path, const char *output, GError **error);
/* Parses a finite number in C's notation, whatever the locale. */
gboolean hw_command_parse_number (const char *option, const char *text, double *number,
                                  GError **error);
/* Turns the value of --limit, where 0 is no limit, into a number of rows. */
gboolean hw_command_parse_limit (int value, guint32 *limit, GError **error);

/* Returns a new profile, having said its warnings: those of the recording and of reading it. */
HwProfile *hw_command_load (const char *path, GError **error);
