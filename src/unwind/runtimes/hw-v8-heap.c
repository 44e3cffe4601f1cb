#include "unwind/runtimes/hw-v8-heap.h"

#define MAP_TYPE 12
#define ARRAY_LENGTH 8
#define SHARED_SIZE 56
#define DEBUG_INFO_SCRIPT 24
#define SCRIPT_SOURCE 8
#define SCRIPT_NAME 16
#define SCRIPT_FIRST_LINE 24
#define SCRIPT_HEAD 72 /* holds its number */

/* A scope's slots. The names of more locals than this are in one table. */
#define SCOPE_N_LOCALS 2
#define SCOPE_START 3
#define MAX_LISTED_LOCALS 74

#define STRING_LENGTH 12
#define STRING_FIRST 16
#define STRING_SECOND 24
#define MAX_STRING_DEPTH 8

/* The bits of a string's type. */
enum {
  FORM_FLAT = 0,
  FORM_JOINED = 1,
  FORM_EXTERNAL = 2,
  FORM_SLICE = 3,
  FORM_ALIAS = 5,
  FORM_MASK = 7,
  IS_ONE_BYTE = 8,
  HAS_NO_ADDRESS = 16,
  FIRST_OTHER_TYPE = 128,
};

#define CHUNK 256
/* The line is kept for each such stretch of a script, so that a long one is counted only once. */
#define STRETCH 4096
#define MAX_POSITION (64 << 20)

static uint64_t *
find_memo (const HwV8Heap *self, uint64_t key, uint32_t *check)
{
  uint64_t hash = hw_v8_hash (hw_v8_hash (self->era, key), 0);

  *check = (uint32_t) (hash >> 32);
  return &self->memo[hash % HW_V8_MEMO_SIZE];
}

uint32_t
hw_v8_recall (const HwV8Heap *self, uint64_t key)
{
  uint32_t check;
  uint64_t entry = __atomic_load_n (find_memo (self, key, &check), __ATOMIC_ACQUIRE);

  return entry >> 32 == check ? (uint32_t) entry : 0;
}

void
hw_v8_keep (const HwV8Heap *self, uint64_t key, uint32_t value)
{
  uint32_t check;
  uint64_t *entry = find_memo (self, key, &check);

  __atomic_store_n (entry, (uint64_t) check << 32 | value, __ATOMIC_RELEASE);
}

bool
hw_v8_read (const HwV8Heap *self, uint64_t object, int64_t offset, void *bytes, size_t size)
{
  return hw_v8_is_pointer (object) &&
         self->read (self->data, object - 1 + (uint64_t) offset, bytes, size);
}

uint64_t
hw_v8_get_field (const HwV8Heap *self, uint64_t object, int64_t offset)
{
  uint64_t word;

  return hw_v8_read (self, object, offset, &word, sizeof word) ? word : 0;
}

/* An object that the collector has copied holds the copy's address in place of its map. */
int32_t
hw_v8_get_type (const HwV8Heap *self, uint64_t object)
{
  uint64_t map = hw_v8_get_field (self, object, 0);
  uint16_t type;

  if (map % HW_V8_WORD == 0)
    map = hw_v8_get_field (self, map + 1, 0);
  return hw_v8_read (self, map, MAP_TYPE, &type, sizeof type) ? type : -1;
}

/* It is a tagged integer, or in later versions a plain one. */
uint32_t
hw_v8_get_length (const HwV8Heap *self, uint64_t array)
{
  int32_t type = hw_v8_get_type (self, array);
  uint64_t word = hw_v8_get_field (self, array, ARRAY_LENGTH);

  if (type < FIRST_OTHER_TYPE || type == self->layout->oddball_type)
    return 0;
  return (uint32_t) (hw_v8_is_integer (word) ? word >> 32 : word);
}

static bool
is_string (int32_t type)
{
  return type >= 0 && type < FIRST_OTHER_TYPE;
}

static uint32_t
measure_string (const HwV8Heap *self, uint64_t string)
{
  uint32_t length = 0;

  if (is_string (hw_v8_get_type (self, string)))
    hw_v8_read (self, string, STRING_LENGTH, &length, sizeof length);
  return length;
}

/* Reads up to @n characters from @from on, as far as they are in one piece. Returns how many. */
static uint32_t
read_piece (const HwV8Heap *self, uint64_t string, uint32_t from, uint16_t *units, uint32_t n)
{
  for (unsigned depth = 0; depth < MAX_STRING_DEPTH; depth++) {
    int32_t type = hw_v8_get_type (self, string);
    uint64_t width = (type & IS_ONE_BYTE) != 0 ? 1 : 2;
    uint64_t first = hw_v8_get_field (self, string, STRING_FIRST);
    uint64_t address = string - 1 + STRING_FIRST;
    uint32_t length = measure_string (self, string);

    if (from >= length)
      return 0;
    n = n < length - from ? n : length - from;

    switch (type & FORM_MASK) {
    case FORM_JOINED:
      if (from >= (length = measure_string (self, first))) {
        from -= length;
        first = hw_v8_get_field (self, string, STRING_SECOND);
      }
      string = first;
      continue;
    case FORM_SLICE:
      from += (uint32_t) hw_v8_get_integer (hw_v8_get_field (self, string, STRING_SECOND));
      string = first;
      continue;
    case FORM_ALIAS:
      string = first;
      continue;
    case FORM_EXTERNAL:
      if ((type & HAS_NO_ADDRESS) != 0)
        return 0;
      address = hw_v8_get_field (self, string, STRING_SECOND);
      break;
    default:
      break;
    }

    if (!self->read (self->data, address + from * width, units, n * width))
      return 0;
    for (uint32_t i = n; width == 1 && i-- > 0;)
      units[i] = ((const uint8_t *) units)[i];
    return n;
  }
  return 0;
}

static char *
put_utf8 (char *next, uint32_t character)
{
  static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
  unsigned n_more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

  *next++ = (char) (leads[n_more] | character >> 6 * n_more);
  while (n_more-- > 0)
    *next++ = (char) (0x80 | (character >> 6 * n_more & 0x3f));
  return next;
}

static void
read_text (const HwV8Heap *self, uint64_t string, char *text, size_t size)
{
  const char *last = text + size - sizeof "four";
  uint16_t units[CHUNK];
  uint32_t high = 0;

  for (uint32_t from = 0, n; text <= last && from < size; from += n) {
    if ((n = read_piece (self, string, from, units, CHUNK)) == 0)
      break;
    for (uint32_t i = 0; i < n && text <= last; i++) {
      if (units[i] >> 10 == 0xd800 >> 10)
        high = units[i] & 0x3ff;
      else if (units[i] >> 10 == 0xdc00 >> 10)
        text = put_utf8 (text, 0x10000 + (high << 10) + (units[i] & 0x3ff));
      else
        text = put_utf8 (text, units[i]);
    }
  }
  *text = '\0';
}

/* Under a debugger, older versions put its notes in between. */
static uint64_t
get_script (const HwV8Heap *self, uint64_t shared)
{
  uint64_t script = hw_v8_get_field (self, shared, self->layout->shared_script);

  if (hw_v8_get_type (self, script) == self->layout->script_type)
    return script;
  script = hw_v8_get_field (self, script, DEBUG_INFO_SCRIPT);
  return hw_v8_get_type (self, script) == self->layout->script_type ? script : 0;
}

static uint64_t
hash_object (const HwV8Heap *self, uint64_t object, size_t size)
{
  uint64_t words[SCRIPT_HEAD / HW_V8_WORD];
  uint64_t hash = object;

  if (!hw_v8_read (self, object, 0, words, size))
    return 0;
  for (size_t i = 0; i < size / HW_V8_WORD; i++)
    hash = hw_v8_hash (hash, words[i]);
  return hash;
}

uint64_t
hw_v8_identify (const HwV8Heap *self, uint64_t shared)
{
  uint64_t script;

  if (hw_v8_get_type (self, shared) != self->layout->shared_type)
    return 0;
  script = hw_v8_get_field (self, shared, self->layout->shared_script);
  return hw_v8_hash (hash_object (self, shared, SHARED_SIZE),
                     hash_object (self, script, SCRIPT_HEAD));
}

static uint64_t
get_slot (const HwV8Heap *self, uint64_t scope, int64_t index)
{
  return hw_v8_get_field (self, scope, HW_V8_WORD * (1 + index));
}

/* After the locals come the function's name and a number, and then the name that was inferred for
 * it, which a script's own scope lacks. Older versions have the positions last, and not first. */
static void
read_scope (const HwV8Heap *self, uint64_t scope, HwV8Function *function)
{
  int64_t n_locals = hw_v8_get_integer (get_slot (self, scope, SCOPE_N_LOCALS));
  int64_t name =
      self->layout->scope_first_local + n_locals + (n_locals > MAX_LISTED_LOCALS ? 1 : n_locals);
  uint64_t inferred = get_slot (self, scope, name + 2);
  int64_t start = self->layout->scope_first_local > SCOPE_START ? SCOPE_START : name + 3;

  if (hw_v8_is_integer (inferred))
    return;
  read_text (self, get_slot (self, scope, name), function->name, sizeof function->name);
  if (function->name[0] == '\0')
    read_text (self, inferred, function->name, sizeof function->name);
  function->start = hw_v8_get_integer (get_slot (self, scope, start));
  function->end = hw_v8_get_integer (get_slot (self, scope, start + 1));
  if (function->start <= 0) {
    function->start = 0;
    function->end = INT32_MAX;
  }
}

bool
hw_v8_read_function (const HwV8Heap *self, uint64_t shared, HwV8Function *function)
{
  uint64_t name = hw_v8_get_field (self, shared, self->layout->shared_name);

  if (hw_v8_get_type (self, shared) != self->layout->shared_type)
    return false;

  function->script = get_script (self, shared);
  function->start = 0;
  function->end = INT32_MAX;
  read_text (self, hw_v8_get_field (self, function->script, SCRIPT_NAME), function->path,
             sizeof function->path);
  read_text (self, name, function->name, sizeof function->name);
  if (hw_v8_get_type (self, name) == self->layout->scope_type)
    read_scope (self, name, function);
  return true;
}

/* V8 has a table of lines only once it has needed one. */
uint32_t
hw_v8_find_line (const HwV8Heap *self, uint64_t script, int32_t position)
{
  uint64_t source = hw_v8_get_field (self, script, SCRIPT_SOURCE);
  uint64_t identity = hash_object (self, script, SCRIPT_HEAD);
  uint32_t end = (uint32_t) position, at = end - end % STRETCH, line = 0;
  uint16_t units[CHUNK];

  if (script == 0 || end > MAX_POSITION)
    return 0;

  while (at > 0 && (line = hw_v8_recall (self, hw_v8_hash (identity, at))) == 0)
    at -= STRETCH;
  if (at == 0)
    line = 1 + (uint32_t) hw_v8_get_integer (hw_v8_get_field (self, script, SCRIPT_FIRST_LINE));

  while (at < end) {
    uint32_t n = CHUNK - at % CHUNK < end - at ? CHUNK - at % CHUNK : end - at;

    if ((n = read_piece (self, source, at, units, n)) == 0)
      return 0;
    for (uint32_t i = 0; i < n; i++)
      line += units[i] == '\n';
    at += n;
    if (at % STRETCH == 0)
      hw_v8_keep (self, hw_v8_hash (identity, at), line);
  }
  return line <= INT32_MAX ? line : 0;
}
