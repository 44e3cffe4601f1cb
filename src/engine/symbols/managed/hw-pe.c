#include "engine/symbols/managed/hw-pe.h"

#define HEADER_POINTER 0x3c
#define FILE_HEADER_SIZE 24 /* with the signature */
#define MAGIC_64_BIT 0x20b
#define DIRECTORIES_32_BIT 96
#define DIRECTORIES_64_BIT 112
#define DIRECTORY_SIZE 8
#define DEBUG_DIRECTORY 6
#define CLI_DIRECTORY 14
#define SECTION_SIZE 40
#define DEBUG_ENTRY_SIZE 28
#define PORTABLE_MINOR_VERSION 0x504d

gboolean
hw_pe_init (HwPe *self, HwCursor file)
{
  HwCursor rest = hw_cursor_seek (file, hw_cursor_peek (file, HEADER_POINTER, 4));
  HwCursor header = hw_cursor_take (&rest, FILE_HEADER_SIZE);
  HwCursor optional = hw_cursor_take (&rest, hw_cursor_peek (header, 20, 2));
  guint directories =
      hw_cursor_peek (optional, 0, 2) == MAGIC_64_BIT ? DIRECTORIES_64_BIT : DIRECTORIES_32_BIT;

  self->file = file;
  self->has_cli_header =
      optional.failed ||
      hw_cursor_peek (optional, directories + CLI_DIRECTORY * DIRECTORY_SIZE, 4) != 0;
  self->sections = hw_cursor_take (&rest, (guint64) SECTION_SIZE * hw_cursor_peek (header, 6, 2));
  self->cli_header =
      hw_pe_get_directory (self, optional, directories + CLI_DIRECTORY * DIRECTORY_SIZE);
  self->debug_directory =
      hw_pe_get_directory (self, optional, directories + DEBUG_DIRECTORY * DIRECTORY_SIZE);
  return hw_cursor_starts_with (file, "MZ", 2) && hw_cursor_starts_with (header, "PE\0\0", 4);
}

HwCursor
hw_pe_seek (const HwPe *self, guint32 address)
{
  for (HwCursor rest = self->sections; rest.left > 0;) {
    HwCursor section = hw_cursor_take (&rest, SECTION_SIZE);
    guint32 start = hw_cursor_peek (section, 12, 4), size = hw_cursor_peek (section, 16, 4);

    if (address != 0 && address >= start && address - start < size)
      return hw_cursor_seek (hw_cursor_slice (self->file, hw_cursor_peek (section, 20, 4), size),
                             address - start);
  }
  return HW_CURSOR_FAILED;
}

HwCursor
hw_pe_get_directory (const HwPe *self, HwCursor header, guint offset)
{
  return hw_cursor_slice (hw_pe_seek (self, hw_cursor_peek (header, offset, 4)), 0,
                          hw_cursor_peek (header, offset + 4, 4));
}

HwCursor
hw_pe_find_debug_entry (const HwPe *self, HwPeDebugType type, guint32 *stamp)
{
  for (HwCursor rest = self->debug_directory; rest.left >= DEBUG_ENTRY_SIZE;) {
    HwCursor entry = hw_cursor_take (&rest, DEBUG_ENTRY_SIZE);

    /* A ReadyToRun file has a second CodeView entry, for its native code. */
    if (hw_cursor_peek (entry, 12, 4) != type ||
        (type == HW_PE_DEBUG_CODE_VIEW && hw_cursor_peek (entry, 10, 2) != PORTABLE_MINOR_VERSION))
      continue;
    if (stamp != NULL)
      *stamp = hw_cursor_peek (entry, 4, 4);
    return hw_cursor_slice (self->file, hw_cursor_peek (entry, 24, 4),
                            hw_cursor_peek (entry, 16, 4));
  }
  return HW_CURSOR_FAILED;
}
