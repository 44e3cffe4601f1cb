/* Unwinds the stacks of other processes from outside, from a copy of the stack and the files that
 * they have mapped. Only for the recorder's thread. */
#pragma once

#include "engine/record/hw-recording.h"
#include "engine/record/remote/hw-remote-file.h"
#include "engine/record/remote/hw-stack-copy.h"

typedef struct _HwRemote HwRemote;
/* One process's code mappings. It belongs to the HwRemote. */
typedef struct _HwSpace HwSpace;

HwRemote *hw_remote_new (HwRecording *recording);
void hw_remote_free (HwRemote *self);

/* Reads /proc/PID/maps if the process is new to @self. */
HwSpace *hw_remote_get_space (HwRemote *self, guint32 pid);
/* @pid starts afresh: with the mappings of @parent after a fork, or with none if that is 0. */
void hw_remote_reset_space (HwRemote *self, guint32 pid, guint32 parent);
void hw_remote_forget_space (HwRemote *self, guint32 pid);
/* Each space reads /proc again when a stack of its is next cut off. */
void hw_remote_doubt_spaces (HwRemote *self);

void hw_space_reload (HwSpace *self);
/* The same, from a text of /proc/PID/maps that was read earlier. */
void hw_space_set_maps (HwSpace *self, const char *maps);
/* It hides whatever was there. */
void hw_space_add_mapping (HwSpace *self, const HwMapping *mapping);
gboolean hw_space_has_code (HwSpace *self, guint64 address);

/* For a walk of the caller's own, between hw_image_guard_begin() and its end. It has no stack. */
HwUnwindTarget hw_space_get_target (HwSpace *self);
guint32 hw_space_intern_frame (HwSpace *self, HwFrameWord word);
/* The path of the mapping that holds @word, which may be empty, or NULL if none is known. */
const char *hw_space_find_path (HwSpace *self, HwFrameWord word);
/* Returns where @word is in the process. */
guint64 hw_space_find_address (HwSpace *self, HwFrameWord word);
/* Returns NULL if the file is gone. It belongs to the HwRemote. */
HwElf *hw_space_get_file (HwSpace *self, const HwUnwindModule *module);

/* Returns the row in the stacks table. One that was cut off hangs under [truncated]. */
guint32 hw_space_intern_stack (HwSpace *self, const HwStackCopy *copy, gboolean *truncated);
