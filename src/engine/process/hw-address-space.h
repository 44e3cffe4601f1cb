/* The code that one process has mapped, for unwinding its stacks from outside. Only for the
 * recorder's thread. */
#pragma once

#include "engine/process/hw-mapped-files.h"

typedef struct _HwAddressSpace HwAddressSpace;

/* It borrows @files, and starts with the mappings of @parent, or with none if that is NULL. */
HwAddressSpace *hw_address_space_new (HwMappedFiles *files, guint32 pid,
                                      const HwAddressSpace *parent);
void hw_address_space_free (HwAddressSpace *self);

guint hw_address_space_count (const HwAddressSpace *self);

/* Reads /proc/PID/maps, unless the process is of the past. */
void hw_address_space_reload (HwAddressSpace *self);
/* Whether, since the last call, a walk looked for code in a page that has none and that no walk had
 * tried before. It may have been mapped since the last reload. */
gboolean hw_address_space_take_miss (HwAddressSpace *self);
/* The same, from a text of /proc/PID/maps that was read earlier. */
void hw_address_space_set_maps (HwAddressSpace *self, const char *maps);
/* It hides whatever was there. */
void hw_address_space_add_mapping (HwAddressSpace *self, const HwMapping *mapping);

/* Mappings may be missing, until the next reload. */
void hw_address_space_doubt (HwAddressSpace *self);
gboolean hw_address_space_is_in_doubt (const HwAddressSpace *self);
/* Whether what it had mapped before the recording could not be read. */
gboolean hw_address_space_is_hidden (const HwAddressSpace *self);

gboolean hw_address_space_has_code (HwAddressSpace *self, guint64 address);
/* The word that a walk would give for @address. */
HwFrameWord hw_address_space_find_word (HwAddressSpace *self, guint64 address);
/* For a walk, between hw_image_guard_begin() and its end. It has no stack. */
HwUnwindTarget hw_address_space_get_target (HwAddressSpace *self);
/* The path of the mapping that holds @word, which may be empty, or NULL if none is known. */
const char *hw_address_space_find_path (HwAddressSpace *self, HwFrameWord word);
/* Returns where @word is in the process. */
guint64 hw_address_space_find_address (HwAddressSpace *self, HwFrameWord word);
/* Returns the new name of the variable that holds @address, as in "cache" or "cache+40", or NULL.
 */
char *hw_address_space_dup_variable (HwAddressSpace *self, guint64 address);
/* Returns NULL unless a walk has entered a module since the last call. Otherwise returns a new list
 * of the HwUnwindModules, with at least @size bytes of code, that walks have entered. */
GPtrArray *hw_address_space_take_new_modules (HwAddressSpace *self, guint64 size);
/* Returns NULL if the file is gone. It belongs to the HwMappedFiles. */
HwElf *hw_address_space_get_file (HwAddressSpace *self, const HwUnwindModule *module);
