#include "unwind/hw-eh-frame.h"

enum {
  PE_ABSPTR = 0x00,
  PE_ULEB128 = 0x01,
  PE_UDATA2 = 0x02,
  PE_UDATA4 = 0x03,
  PE_UDATA8 = 0x04,
  PE_SLEB128 = 0x09,
  PE_SDATA2 = 0x0a,
  PE_SDATA4 = 0x0b,
  PE_SDATA8 = 0x0c,
  PE_FORMAT = 0x0f,
  PE_PCREL = 0x10,
  PE_DATAREL = 0x30,
  PE_OMIT = 0xff,
};

#define MAX_AUGMENTATION 8
#define TABLE_ROW_SIZE 8

static uint64_t
read_number (HwViewCursor *cursor, uint8_t encoding, unsigned word_size)
{
  switch (encoding & PE_FORMAT) {
  case PE_ABSPTR:
    return hw_view_cursor_unsigned (cursor, word_size);
  case PE_ULEB128:
    return hw_view_cursor_uleb (cursor);
  case PE_UDATA2:
    return hw_view_cursor_unsigned (cursor, 2);
  case PE_UDATA4:
    return hw_view_cursor_unsigned (cursor, 4);
  case PE_UDATA8:
  case PE_SDATA8:
    return hw_view_cursor_unsigned (cursor, 8);
  case PE_SLEB128:
    return (uint64_t) hw_view_cursor_sleb (cursor);
  case PE_SDATA2:
    return (uint64_t) hw_view_cursor_signed (cursor, 2);
  case PE_SDATA4:
    return (uint64_t) hw_view_cursor_signed (cursor, 4);
  default:
    hw_view_cursor_fail (cursor);
    return 0;
  }
}

/* Linkers write code addresses as absolute or relative to the field, and in no other way. */
static uint64_t
read_address (HwViewCursor *cursor, uint8_t encoding, unsigned word_size)
{
  uint64_t field = cursor->at;
  uint64_t value = read_number (cursor, encoding, word_size);

  if ((encoding & ~PE_FORMAT) == PE_PCREL)
    value += field;
  else if (encoding & ~PE_FORMAT)
    hw_view_cursor_fail (cursor);
  return word_size == 4 ? (uint32_t) value : value;
}

uint64_t
hw_fde_read_address (const HwFde *self, HwViewCursor *cursor)
{
  return read_address (cursor, self->pointer_encoding, self->word_size);
}

/* Splits off the CIE or FDE at @section, less its length field. */
static HwViewCursor
take_record (HwViewCursor *section)
{
  uint64_t length = hw_view_cursor_unsigned (section, 4);

  if (length == UINT32_MAX)
    length = hw_view_cursor_unsigned (section, 8);
  if (length == 0)
    hw_view_cursor_fail (section);
  return hw_view_cursor_take (section, length);
}

static bool
parse_augmentation (HwFde *self, HwViewCursor letters, HwViewCursor data)
{
  for (;;) {
    switch (hw_view_cursor_byte (&letters)) {
    case 'R':
      self->pointer_encoding = hw_view_cursor_byte (&data);
      break;
    case 'P':
      read_number (&data, hw_view_cursor_byte (&data), self->word_size);
      break;
    case 'L':
      hw_view_cursor_skip (&data, 1);
      break;
    case 'S':
      self->is_signal_frame = true;
      break;
    default: /* the end, or a letter whose data has an unknown size */
      return !data.failed;
    }
  }
}

static bool
parse_cie (HwFde *self, const HwUnwindView *tables, uint64_t address)
{
  HwViewCursor section = hw_view_cursor (tables, address);
  HwViewCursor cie = take_record (&section);
  uint64_t id = hw_view_cursor_unsigned (&cie, 4);
  uint8_t version = hw_view_cursor_byte (&cie);
  HwViewCursor letters = cie;
  uint8_t first;

  if (id != 0 || (version != 1 && version != 3 && version != 4))
    return false;
  while (hw_view_cursor_byte (&cie) != 0)
    if (cie.at - letters.at > MAX_AUGMENTATION)
      return false;
  if (version == 4)
    hw_view_cursor_skip (&cie, 2); /* address and segment sizes */

  self->code_factor = hw_view_cursor_uleb (&cie);
  self->data_factor = hw_view_cursor_sleb (&cie);
  self->return_column = version == 1 ? hw_view_cursor_byte (&cie) : hw_view_cursor_uleb (&cie);
  self->pointer_encoding = PE_ABSPTR;
  self->is_signal_frame = false;

  first = hw_view_cursor_byte (&letters);
  self->has_augmentation = first == 'z';
  if (self->has_augmentation) {
    if (!parse_augmentation (self, letters, hw_view_cursor_take (&cie, hw_view_cursor_uleb (&cie))))
      return false;
  } else if (first != 0) {
    return false;
  }
  self->common_program = cie;
  return !cie.failed;
}

static bool
read_fde (HwFde *self, HwViewCursor record)
{
  uint64_t field = record.at;
  uint64_t back = hw_view_cursor_unsigned (&record, 4);

  if (back == 0 || !parse_cie (self, record.view, field - back))
    return false;
  self->start = hw_fde_read_address (self, &record);
  self->end = self->start + read_number (&record, self->pointer_encoding, self->word_size);
  if (self->has_augmentation)
    hw_view_cursor_skip (&record, hw_view_cursor_uleb (&record));
  self->program = record;
  return !record.failed;
}

/* Succeeds if @record is an FDE that covers @pc. */
static bool
parse_fde (HwFde *self, HwViewCursor record, uint64_t pc)
{
  return read_fde (self, record) && pc >= self->start && pc < self->end;
}

/* For static programs, which are often linked without a search table. */
static bool
scan_section (HwFde *self, HwViewCursor section, uint64_t pc)
{
  while (!section.failed)
    if (parse_fde (self, take_record (&section), pc))
      return true;
  return false;
}

static uint64_t
table_field (HwViewCursor table, uint64_t base, uint64_t row, unsigned column)
{
  hw_view_cursor_skip (&table, row * TABLE_ROW_SIZE + column * sizeof (int32_t));
  return base + (uint64_t) hw_view_cursor_signed (&table, 4);
}

static bool
search_table (HwFde *self, HwViewCursor table, uint64_t base, uint64_t n_rows, uint64_t pc)
{
  uint64_t low = 0;
  uint64_t high = n_rows;
  HwViewCursor section;

  if (n_rows == 0 || n_rows > (table.end - table.at) / TABLE_ROW_SIZE)
    return false;
  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;

    if (table_field (table, base, middle, 0) <= pc)
      low = middle;
    else
      high = middle;
  }
  section = hw_view_cursor (table.view, table_field (table, base, low, 1));
  return parse_fde (self, take_record (&section), pc);
}

bool
hw_fde_find (HwFde *self, const HwUnwindModule *module, unsigned word_size, uint64_t pc)
{
  const HwUnwindView *tables = &module->tables;
  HwViewCursor header = hw_view_cursor (tables, module->eh_frame_hdr);
  uint8_t section_encoding, count_encoding, table_encoding;
  uint64_t section, n_rows;

  self->word_size = (uint8_t) word_size;
  if (module->eh_frame_hdr == 0)
    return module->eh_frame != 0 &&
           scan_section (self, hw_view_cursor (tables, module->eh_frame), pc);

  if (hw_view_cursor_byte (&header) != 1)
    return false;
  section_encoding = hw_view_cursor_byte (&header);
  count_encoding = hw_view_cursor_byte (&header);
  table_encoding = hw_view_cursor_byte (&header);
  section = read_address (&header, section_encoding, word_size);
  if (count_encoding == PE_OMIT || table_encoding != (PE_DATAREL | PE_SDATA4))
    return !header.failed && scan_section (self, hw_view_cursor (tables, section), pc);

  n_rows = read_number (&header, count_encoding, word_size);
  return search_table (self, header, module->eh_frame_hdr, n_rows, pc);
}

bool
hw_fde_find_previous (HwFde *self, const HwUnwindModule *module, const HwFde *next)
{
  HwViewCursor section = hw_view_cursor (&module->tables, module->eh_frame);
  HwViewCursor previous = hw_view_cursor (&module->tables, 0);

  if (module->eh_frame_hdr != 0) {
    HwViewCursor header = hw_view_cursor (&module->tables, module->eh_frame_hdr + 1);
    uint8_t encoding = hw_view_cursor_byte (&header);

    hw_view_cursor_skip (&header, 2);
    section = hw_view_cursor (&module->tables, read_address (&header, encoding, next->word_size));
  }

  self->word_size = next->word_size;
  while (!section.failed) {
    HwViewCursor record = take_record (&section);

    if (record.end == next->program.end)
      return read_fde (self, previous);
    previous = record;
  }
  return false;
}
