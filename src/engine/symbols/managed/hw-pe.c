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
hw_pe_init (HwPe *self, HwByteReader file)
{
  HwByteReader rest = hw_byte_reader_seek (file, hw_byte_reader_peek (file, HEADER_POINTER, 4));
  HwByteReader header = hw_byte_reader_take (&rest, FILE_HEADER_SIZE);
  HwByteReader optional = hw_byte_reader_take (&rest, hw_byte_reader_peek (header, 20, 2));
  guint directories = hw_byte_reader_peek (optional, 0, 2) == MAGIC_64_BIT ? DIRECTORIES_64_BIT
                                                                           : DIRECTORIES_32_BIT;

  self->file = file;
  self->has_cli_header =
      optional.failed ||
      hw_byte_reader_peek (optional, directories + CLI_DIRECTORY * DIRECTORY_SIZE, 4) != 0;
  self->sections =
      hw_byte_reader_take (&rest, (guint64) SECTION_SIZE * hw_byte_reader_peek (header, 6, 2));
  self->cli_header =
      hw_pe_get_directory (self, optional, directories + CLI_DIRECTORY * DIRECTORY_SIZE);
  self->debug_directory =
      hw_pe_get_directory (self, optional, directories + DEBUG_DIRECTORY * DIRECTORY_SIZE);
  return hw_byte_reader_starts_with (file, "MZ", 2) &&
         hw_byte_reader_starts_with (header, "PE\0\0", 4);
}

HwByteReader
hw_pe_seek (const HwPe *self, guint32 address)
{
  for (HwByteReader rest = self->sections; rest.left > 0;) {
    HwByteReader section = hw_byte_reader_take (&rest, SECTION_SIZE);
    guint32 start = hw_byte_reader_peek (section, 12, 4),
            size = hw_byte_reader_peek (section, 16, 4);

    if (address != 0 && address >= start && address - start < size)
      return hw_byte_reader_seek (
          hw_byte_reader_slice (self->file, hw_byte_reader_peek (section, 20, 4), size),
          address - start);
  }
  return HW_BYTE_READER_FAILED;
}

HwByteReader
hw_pe_get_directory (const HwPe *self, HwByteReader header, guint offset)
{
  return hw_byte_reader_slice (hw_pe_seek (self, hw_byte_reader_peek (header, offset, 4)), 0,
                               hw_byte_reader_peek (header, offset + 4, 4));
}

HwByteReader
hw_pe_find_debug_entry (const HwPe *self, HwPeDebugType type, guint32 *stamp)
{
  for (HwByteReader rest = self->debug_directory; rest.left >= DEBUG_ENTRY_SIZE;) {
    HwByteReader entry = hw_byte_reader_take (&rest, DEBUG_ENTRY_SIZE);

    /* A ReadyToRun file has a second CodeView entry, for its native code. */
    if (hw_byte_reader_peek (entry, 12, 4) != type ||
        (type == HW_PE_DEBUG_CODE_VIEW &&
         hw_byte_reader_peek (entry, 10, 2) != PORTABLE_MINOR_VERSION))
      continue;
    if (stamp != NULL)
      *stamp = hw_byte_reader_peek (entry, 4, 4);
    return hw_byte_reader_slice (self->file, hw_byte_reader_peek (entry, 24, 4),
                                 hw_byte_reader_peek (entry, 16, 4));
  }
  return HW_BYTE_READER_FAILED;
}
