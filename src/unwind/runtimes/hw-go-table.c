#include "unwind/runtimes/hw-go-table.h"

#include "unwind/hw-frame.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define LONGEST_HEADER 256
#define LONGEST_TEXT 32768
#define INDEX_ENTRY_SIZE 8
#define INLINED_INDICES 2 /* among a function's tables */
#define INLINED_CALLS 3   /* among its data */

/* The words of runtime.moduledata. A slice is an address, a length and a capacity. */
enum {
  HEADER,
  NAMES,
  UNITS = NAMES + 3,
  FILES = UNITS + 3,
  VALUES = FILES + 3,
  FUNCTIONS = VALUES + 3,
  INDEX = FUNCTIONS + 3,
  TEXT = INDEX + 6,
  N_WORDS
};

typedef struct {
  const HwUnwindView *segments;
  size_t n_segments;
  const uint8_t *record;
  unsigned word_size;
} Candidate;

static inline uint64_t
get_word (const Candidate *self, size_t number)
{
  return hw_load_word (self->record + number * self->word_size, self->word_size);
}

/* The view starts at 0, since the table refers to its parts by offsets. */
static HwUnwindView
get_view (const Candidate *self, size_t number, uint64_t size)
{
  uint64_t address = get_word (self, number);

  for (size_t i = 0; i < self->n_segments; i++) {
    if (hw_view_holds (&self->segments[i], address, size))
      return (HwUnwindView){ 0, size, hw_view_at (&self->segments[i], address) };
  }
  return (HwUnwindView){ 0 };
}

static HwUnwindView
get_slice (const Candidate *self, size_t number, unsigned item_size)
{
  return get_view (self, number, get_word (self, number + 1) * item_size);
}

static bool
read_record (HwGoTable *self, const Candidate *record, uint64_t bias)
{
  HwUnwindView header = get_view (record, HEADER, 8);
  HwViewCursor cursor = hw_view_cursor (&header, 0);
  uint64_t magic = hw_view_cursor_unsigned (&cursor, 4);

  if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || header.bytes[7] != record->word_size)
    return false;

  *self = (HwGoTable){
    .names = get_slice (record, NAMES, 1),
    .units = get_slice (record, UNITS, 4),
    .files = get_slice (record, FILES, 1),
    .values = get_slice (record, VALUES, 1),
    .functions = get_slice (record, FUNCTIONS, 1),
    .n_functions = get_word (record, INDEX + 1) - 1,
    .text = get_word (record, TEXT) - bias,
    .has_start_lines = magic == MAGIC_1_20,
  };
  return self->n_functions < self->functions.end / INDEX_ENTRY_SIZE;
}

uint64_t
hw_go_table_find (HwGoTable *self, const HwUnwindView *data, const HwUnwindView *segments,
                  size_t n_segments, unsigned word_size, uint64_t bias)
{
  for (uint64_t at = data->start + -data->start % word_size;
       hw_view_holds (data, at, (uint64_t) N_WORDS * word_size); at += word_size) {
    Candidate record = { segments, n_segments, hw_view_at (data, at), word_size };

    /* The names follow the header, and the index is the start of the functions. */
    if (get_word (&record, NAMES) - get_word (&record, HEADER) - 1 < LONGEST_HEADER &&
        get_word (&record, INDEX) == get_word (&record, FUNCTIONS) &&
        read_record (self, &record, bias))
      return at;
  }
  return 0;
}

/* Returns UINT32_MAX past the end. */
static uint32_t
read_number (const HwUnwindView *view, uint64_t offset)
{
  return hw_view_holds (view, offset, 4) ? (uint32_t) hw_load_word (hw_view_at (view, offset), 4)
                                         : UINT32_MAX;
}

static uint32_t
next_number (HwViewCursor *cursor)
{
  return (uint32_t) hw_view_cursor_unsigned (cursor, 4);
}

bool
hw_go_table_get_function (const HwGoTable *self, uint64_t index, HwGoFunction *function)
{
  const HwUnwindView *view = &self->functions;
  uint32_t start = read_number (view, index * INDEX_ENTRY_SIZE);
  HwViewCursor cursor = hw_view_cursor (view, read_number (view, index * INDEX_ENTRY_SIZE + 4));
  uint64_t n_tables, n_data;

  if (index >= self->n_functions || next_number (&cursor) != start)
    return false;

  function->start = self->text + start;
  function->end = self->text + read_number (view, (index + 1) * INDEX_ENTRY_SIZE);
  function->name = next_number (&cursor);
  hw_view_cursor_skip (&cursor, 8);
  function->frame_sizes = next_number (&cursor);
  function->files = next_number (&cursor);
  function->lines = next_number (&cursor);
  n_tables = next_number (&cursor);
  function->unit = next_number (&cursor);
  function->start_line = self->has_start_lines ? next_number (&cursor) : 0;
  hw_view_cursor_skip (&cursor, 1);
  function->flags = hw_view_cursor_byte (&cursor);
  hw_view_cursor_skip (&cursor, 1);
  n_data = hw_view_cursor_byte (&cursor);

  function->inlined_indices = n_tables > INLINED_INDICES
                                  ? read_number (view, cursor.at + UINT64_C (4) * INLINED_INDICES)
                                  : 0;
  function->inlined_calls = n_data > INLINED_CALLS
                                ? read_number (view, cursor.at + 4 * (n_tables + INLINED_CALLS))
                                : UINT32_MAX;
  return !cursor.failed;
}

bool
hw_go_table_find_function (const HwGoTable *self, uint64_t address, HwGoFunction *function)
{
  uint64_t low = 0, high = self->n_functions;

  while (high - low > 1) {
    uint64_t middle = low + (high - low) / 2;

    if (read_number (&self->functions, middle * INDEX_ENTRY_SIZE) <= address - self->text)
      low = middle;
    else
      high = middle;
  }
  return hw_go_table_get_function (self, low, function) && address >= function->start &&
         address < function->end;
}

/* A table is pairs of a change in the value, with its sign in the lowest bit, and the number of
 * bytes for which the value then holds. Only the first change can be 0. */
int32_t
hw_go_table_get_value (const HwGoTable *self, const HwGoFunction *function, uint32_t table,
                       uint64_t address)
{
  HwViewCursor cursor = hw_view_cursor (&self->values, table);
  uint64_t end = function->start;
  uint32_t value = UINT32_MAX;

  for (bool is_first = true; table != 0 && end < function->end; is_first = false) {
    uint32_t change = (uint32_t) hw_view_cursor_uleb (&cursor);

    value += -(change & 1) ^ (change >> 1);
    end += (uint32_t) hw_view_cursor_uleb (&cursor);
    if (cursor.failed || (change == 0 && !is_first))
      break;
    if (address < end)
      return value <= INT32_MAX ? (int32_t) value : -1;
  }
  return -1;
}

/* A text follows the end of another. */
static const char *
get_text (const HwUnwindView *view, uint64_t start)
{
  if (start >= view->end || (start > 0 && view->bytes[start - 1] != '\0'))
    return NULL;
  for (uint64_t at = start; at < view->end && at - start <= LONGEST_TEXT; at++) {
    if (view->bytes[at] == '\0')
      return at > start ? (const char *) view->bytes + start : NULL;
  }
  return NULL;
}

const char *
hw_go_table_get_name (const HwGoTable *self, uint32_t name)
{
  return get_text (&self->names, name);
}

const char *
hw_go_table_get_file (const HwGoTable *self, const HwGoFunction *function, uint64_t address)
{
  int32_t number = hw_go_table_get_value (self, function, function->files, address);

  if (number < 0)
    return NULL;
  return get_text (&self->files,
                   read_number (&self->units, 4 * ((uint64_t) function->unit + number)));
}
