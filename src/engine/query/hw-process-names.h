/* A process's command line, and a short label made from it. Any thread.
 *
 * They tell of arguments, so no export may use them: hw_item_dup_label() is for that. The text may
 * hold control characters. */
#pragma once

#include "engine/model/hw-profile.h"

/* Returns new words: only the name, if the command was not kept. */
GStrv hw_process_dup_command (const HwProfile *profile, guint32 process);
/* Returns a new string that a shell would split into @command. */
char *hw_command_join (char *const *command);
/* Returns a new string: the program, and the argument that says most about its work, as in
 * "cc1plus parser.cc". */
char *hw_process_dup_label (const HwProfile *profile, guint32 process);
