/* The Portable Executable wrapping of an assembly, plain or ReadyToRun. It points into bytes that
 * must outlast it, and never changes, so any thread may read it. */
#pragma once

#include "engine/symbols/managed/hw-byte-reader.h"

typedef struct {
  HwByteReader file;
  HwByteReader sections;
  gboolean has_cli_header; /* or else it is native code for Windows */
  HwByteReader cli_header;
  HwByteReader debug_directory;
} HwPe;

typedef enum {
  HW_PE_DEBUG_CODE_VIEW = 2,
  HW_PE_DEBUG_EMBEDDED_PDB = 17,
} HwPeDebugType;

/* Returns FALSE if @file is not a PE file. */
gboolean hw_pe_init (HwPe *self, HwByteReader file);

/* Returns the bytes from a relative virtual address to the end of its section. */
HwByteReader hw_pe_seek (const HwPe *self, guint32 address);
/* Returns the bytes that the address and size at @offset in @header stand for. */
HwByteReader hw_pe_get_directory (const HwPe *self, HwByteReader header, guint offset);

/* Finds the debug entry of @type that is for a portable PDB. Returns its data, or a failed cursor.
 * @stamp may be NULL. */
HwByteReader hw_pe_find_debug_entry (const HwPe *self, HwPeDebugType type, guint32 *stamp);
