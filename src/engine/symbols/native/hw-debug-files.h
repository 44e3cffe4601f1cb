/* Finds the debug information that was split from an ELF file. One thread at a time for each file.
 *
 * Each returns a new file, or NULL. One that belongs to another build is never returned. Any of
 * @folders may itself be the file. */
#pragma once

#include "engine/symbols/common/hw-downloads.h"
#include "engine/symbols/native/hw-elf.h"

HwElf *hw_debug_files_find_by_id (const char *id, const char *const *folders);
/* By build id, then by debug link. */
HwElf *hw_debug_files_find (HwElf *module, const char *const *folders);

/* From a server. It also fetches what the file shares with others, which is then below the new
 * folder @cache. An error's message gives the cause alone; a server's lack of the file is none. */
HwElf *hw_debug_files_download (const char *build_id, const char *name, HwDownloads *downloads,
                                char **cache, GError **error);

/* The file that dwz made of what @debug shares with others. */
HwElf *hw_debug_files_find_shared (HwElf *debug, const char *link, const char *build_id,
                                   const char *const *folders);

/* Returns the new paths at which a .dwp file for @module may be. @debug has its skeleton units. */
GStrv hw_debug_files_list_packages (const HwElf *module, const HwElf *debug,
                                    const char *const *folders);

/* The symbol table that is packed into @module as MiniDebugInfo. */
HwElf *hw_debug_files_unpack_mini (HwElf *module);
