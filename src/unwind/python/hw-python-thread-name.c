#include "unwind/python/hw-python-thread-name.h"

#define ATTRIBUTE "_name"
#define MAX_ATTRIBUTES 128
#define WORD UINT64_C (8)

/* From 3.11, these lie before an object. */
#define OBJECT_DICT (3 * WORD)
#define OBJECT_VALUES (4 * WORD)

#define DICT_KEYS 32
#define DICT_VALUES 40

/* A dict's table of keys has a header, an index and then the entries. */
#define KEYS_INDEX_BITS 9
#define KEYS_KIND 10
#define KEYS_N_ENTRIES 24
#define KEYS_INDEX 32
#define OLD_KEYS_SIZE 8
#define OLD_KEYS_N_ENTRIES 32
#define OLD_KEYS_INDEX 40

/* Instances of one class share their keys, and then each has an array of the values. */
typedef struct {
  uint64_t keys;
  uint64_t values; /* 0 if they are beside the keys */
} Attributes;

static Attributes
find_attributes (const HwPythonLayout *layout, HwPythonMemory *memory, uint64_t object)
{
  uint64_t type = hw_python_read64 (memory, object + HW_PYTHON_OBJECT_TYPE);
  uint64_t values_header = layout->minor >= 13 ? WORD : 0;
  uint64_t dict = hw_python_read64 (memory, object - OBJECT_DICT), values = 0;

  if (layout->minor == 10)
    dict = hw_python_read64 (memory,
                             object + hw_python_read64 (memory, type + HW_PYTHON_TYPE_DICT_OFFSET));
  else if (layout->minor == 11)
    values = hw_python_read64 (memory, object - OBJECT_VALUES);
  else if (layout->minor == 12 && dict % 2 == 1)
    values = dict + 1;
  else if (layout->minor >= 13 && dict == 0)
    values = object + hw_python_read64 (memory, type + HW_PYTHON_TYPE_BASIC_SIZE);

  if (values != 0)
    return (Attributes){ hw_python_read64 (memory, type + layout->type_keys),
                         values + values_header };
  values = hw_python_read64 (memory, dict + DICT_VALUES);
  return (Attributes){ hw_python_read64 (memory, dict + DICT_KEYS),
                       values != 0 ? values + values_header : 0 };
}

/* Returns the address of the object, or 0. */
static uint64_t
find_value (const HwPython *python, HwPythonMemory *memory, Attributes attributes)
{
  const uint8_t *header = memory->get (memory, attributes.keys, OLD_KEYS_INDEX);
  bool is_old = python->layout->minor == 10;
  uint64_t n_entries, key, step;
  HwPythonText text;

  if (header == NULL)
    return 0;
  if (is_old) {
    uint64_t size = hw_python_load64 (header + OLD_KEYS_SIZE);

    key = attributes.keys + OLD_KEYS_INDEX + (size <= UINT8_MAX ? size : 2 * size);
  } else {
    key = attributes.keys + KEYS_INDEX + (UINT64_C (1) << header[KEYS_INDEX_BITS] % 32);
  }
  n_entries = hw_python_load64 (header + (is_old ? OLD_KEYS_N_ENTRIES : KEYS_N_ENTRIES));
  /* An entry has a hash before its key and value, unless all the keys are strings. */
  step = is_old || header[KEYS_KIND] == 0 ? 3 * WORD : 2 * WORD;
  key += step - 2 * WORD;

  for (uint64_t i = 0; i < n_entries && i < MAX_ATTRIBUTES; i++, key += step) {
    if (hw_python_text_read (&text, python, memory, hw_python_read64 (memory, key)) &&
        text.length == sizeof ATTRIBUTE - 1 && hw_python_text_ends_with (&text, ATTRIBUTE))
      return hw_python_read64 (memory,
                               attributes.values != 0 ? attributes.values + i * WORD : key + WORD);
  }
  return 0;
}

bool
hw_python_find_thread_name (const HwPython *python, HwPythonMemory *memory,
                            const HwPythonFrame *frame, HwPythonText *name)
{
  HwPythonCode code;
  uint64_t thread;

  if (!hw_python_code_read (&code, python, memory, frame->code) ||
      !hw_python_text_ends_with (&code.name, "_bootstrap") ||
      !(hw_python_text_ends_with (&code.path, "/threading.py") ||
        hw_python_text_ends_with (&code.path, "<frozen threading>")))
    return false;

  /* It is that method's first argument. */
  thread = hw_python_read64 (memory, frame->address + python->layout->frame.locals) & -WORD;
  return hw_python_text_read (
             name, python, memory,
             find_value (python, memory, find_attributes (python->layout, memory, thread))) &&
         name->length > 0;
}
