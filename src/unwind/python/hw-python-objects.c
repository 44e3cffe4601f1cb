#include "unwind/python/hw-python-objects.h"

#define FLAG_BYTES (1u << 27)
#define FLAG_STRING (1u << 28)
#define BYTES_DATA 32
#define STRING_STATE 32
#define STATE_WIDTH(state) ((state) >> 2 & 7)
#define STATE_COMPACT (1u << 5)
#define STATE_ASCII (1u << 6)
/* In a path, these stand for the bytes that are not UTF-8. */
#define FIRST_ESCAPE 0xdc80
#define LAST_ESCAPE 0xdcff

/* A program that names a type in libpython has a copy of it, so its address does not decide. */
static bool
has_type (HwPythonMemory *memory, const uint8_t *object, uint64_t usual, uint32_t flag)
{
  uint64_t type = hw_python_load64 (object + HW_PYTHON_OBJECT_TYPE);

  return type == usual || (hw_python_read32 (memory, type + HW_PYTHON_TYPE_FLAGS) & flag) != 0;
}

bool
hw_python_text_read (HwPythonText *self, const HwPython *python, HwPythonMemory *memory,
                     uint64_t address)
{
  const uint8_t *object = memory->get (memory, address, STRING_STATE + 1);
  uint64_t length, data = address + python->layout->string.other;
  unsigned state;

  if (object == NULL || !has_type (memory, object, python->string_type, FLAG_STRING))
    return false;

  state = object[STRING_STATE];
  length = hw_python_load64 (object + HW_PYTHON_OBJECT_LENGTH);
  if ((state & STATE_COMPACT) == 0)
    data = hw_python_read64 (memory, data);
  else if ((state & STATE_ASCII) != 0)
    data = address + python->layout->string.ascii;

  self->length = length < HW_PYTHON_MAX_TEXT ? length : HW_PYTHON_MAX_TEXT;
  self->width = STATE_WIDTH (state);
  if (self->width != 1 && self->width != 2 && self->width != 4)
    return false;
  self->bytes = self->length > 0 ? memory->get (memory, data, self->length * self->width) : object;
  return self->bytes != NULL;
}

static uint32_t
get_character (const HwPythonText *self, size_t index)
{
  const uint8_t *bytes = self->bytes + index * self->width;

  if (self->width == 4)
    return hw_python_load32 (bytes);
  return self->width == 2 ? bytes[0] | (uint32_t) bytes[1] << 8 : bytes[0];
}

size_t
hw_python_text_to_utf8 (const HwPythonText *self, char *buffer, size_t size)
{
  size_t length = 0, written = 0;

  for (size_t i = 0; i < self->length; i++) {
    uint32_t character = get_character (self, i);
    bool is_byte = character < 0x80 || (character >= FIRST_ESCAPE && character <= LAST_ESCAPE);
    unsigned n_more = is_byte ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

    length += 1 + n_more;
    if (length >= size)
      continue;
    if (character == 0)
      character = '?';
    buffer[written++] = (char) (is_byte ? character : 0xff80 >> n_more | character >> 6 * n_more);
    while (n_more-- > 0)
      buffer[written++] = (char) (0x80 | (character >> 6 * n_more & 0x3f));
  }
  if (size > 0)
    buffer[written] = '\0';
  return length + 1;
}

bool
hw_python_text_ends_with (const HwPythonText *self, const char *suffix)
{
  size_t index = self->length;
  const char *end = suffix;

  while (*end != '\0')
    end++;
  while (end > suffix && index > 0 && get_character (self, index - 1) == (uint8_t) end[-1]) {
    index--;
    end--;
  }
  return end == suffix;
}

static bool
is_living_code (const HwPython *python, HwPythonMemory *memory, const uint8_t *object)
{
  uint64_t type = hw_python_load64 (object + HW_PYTHON_OBJECT_TYPE);

  return hw_python_load32 (object) != 0 &&
         (type == python->code_type ||
          hw_python_read64 (memory, type + HW_PYTHON_TYPE_NAME) == python->code_type_name);
}

static bool
read_table (HwPythonCode *self, const HwPython *python, HwPythonMemory *memory, uint64_t address)
{
  const uint8_t *object = memory->get (memory, address, BYTES_DATA);
  uint64_t size;

  if (object == NULL || !has_type (memory, object, python->bytes_type, FLAG_BYTES))
    return false;
  size = hw_python_load64 (object + HW_PYTHON_OBJECT_LENGTH);
  self->table = address + BYTES_DATA;
  self->table_size = size < HW_PYTHON_MAX_LINE_TABLE ? size : HW_PYTHON_MAX_LINE_TABLE;
  return true;
}

bool
hw_python_code_read (HwPythonCode *self, const HwPython *python, HwPythonMemory *memory,
                     uint64_t address)
{
  const HwPythonLayout *layout = python->layout;
  bool has_bytecode = layout->code.bytecode != 0;
  const uint8_t *object = memory->get (
      memory, address, has_bytecode ? layout->code.bytecode : layout->code.line_table + 8);

  if (object == NULL || !is_living_code (python, memory, object))
    return false;

  self->address = address;
  self->first_line = hw_python_load32 (object + layout->code.first_line);
  self->length = has_bytecode ? hw_python_load64 (object + HW_PYTHON_OBJECT_LENGTH) : 0;
  self->first_traceable =
      has_bytecode ? hw_python_load32 (object + layout->code.first_traceable) : 0;
  return hw_python_text_read (&self->name, python, memory,
                              hw_python_load64 (object + layout->code.name)) &&
         hw_python_text_read (&self->path, python, memory,
                              hw_python_load64 (object + layout->code.path)) &&
         read_table (self, python, memory, hw_python_load64 (object + layout->code.line_table));
}
