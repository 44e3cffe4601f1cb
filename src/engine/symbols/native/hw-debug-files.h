/* Finds the debug information that was split from an ELF file. One thread at a time for each file.
 *
 * Each returns a new file, or NULL. One that belongs to another build is never returned. */
#pragma once

#include "engine/symbols/common/hw-downloads.h"
#include "engine/symbols/native/hw-elf.h"

/* By build id below @folders, then by debug link. */
HwElf *hw_debug_files_find (HwElf *module, const char *const *folders);

/* From a server. It also fetches what the file shares with others, which is then below the new
 * folder @cache. An error's message gives the cause alone; a server's lack of the file is none. */
HwElf *hw_debug_files_download (HwElf *module, const char *name, HwDownloads *downloads,
                                char **cache, GError **error);

/* The file that dwz made of what @debug shares with others. */
HwElf *hw_debug_files_find_shared (HwElf *debug, const char *link, const char *build_id,
                                   const char *const *folders);

/* The symbol table that is packed into @module as MiniDebugInfo. */
HwElf *hw_debug_files_unpack_mini (HwElf *module);
