/* Takes apart a command as it would be typed to a shell:
 *
 *   [$] [cd FOLDER &&] [env] [NAME=VALUE…] PROGRAM [ARGUMENT…] [< INPUT] [# COMMENT]
 *
 * A line that needs more of a shell than that becomes “sh -c LINE”. Any thread. */
#pragma once

#include <glib.h>

/* The most that exec() takes as one argument, which the line may have to become. */
#define HW_SHELL_LINE_MAX_BYTES (128 * 1024 - 1)

/* Owns its strings. Those for what the line leaves out are empty. */
typedef struct {
  char *folder; /* these three have lost their quotes */
  char *program;
  char *input;
  char *environment; /* these two are words, quoted as they were */
  char *arguments;
  gboolean needs_shell;
} HwShellLine;

/* Fails if @text is too long, names no program, or leaves a quotation open. */
gboolean hw_shell_line_parse (HwShellLine *self, const char *text);
void hw_shell_line_clear (HwShellLine *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwShellLine, hw_shell_line_clear)
