#include "unwind/runtimes/hw-v8-code.h"

/* An object lies within one such aligned part of the heap, unless it is larger than that. */
#define HEAP_PAGE ((uint64_t) 256 * 1024)
#define BLOCK 512
/* A search that fails is remembered at each multiple of this. */
#define STRETCH 4096
#define CODE_ALIGNMENT 16
#define NO_OBJECT UINT32_MAX

#define STREAM_CODE 8
#define WRAPPER_SHARED 8
#define WEAK_BIT 2

#define MAX_TABLE_SIZE (4 << 20)
/* The offset that a table of positions starts from, which is that of a function's entry. */
#define FIRST_OFFSET (-1)

/* Each of its two parts is stored plus one, so 0 is unknown and not inlined. */
typedef uint64_t Position;

#define POSITION_IS_EXTERNAL 1
#define POSITION_GET_OFFSET(position) ((int32_t) ((position) >> 1 & 0x3fffffff) - 1)
#define POSITION_GET_INLINING(position) ((int32_t) ((position) >> 31 & 0xffff) - 1)

/* One inlined call. */
typedef struct {
  Position call;
  int32_t literal; /* the callee among the code's literals; negative for the code's own function */
  int32_t padding;
} Inlining;

typedef struct {
  const HwV8Heap *heap;
  uint64_t table;
  uint32_t length, at;
  uint8_t bytes[BLOCK];
} Cursor;

static bool
read_number (Cursor *self, uint64_t *number)
{
  *number = 0;
  for (unsigned shift = 0; shift < 64 && self->at < self->length; shift += 7) {
    uint32_t n_left = self->length - self->at;
    uint8_t byte;

    if (self->at % BLOCK == 0 && !hw_v8_read (self->heap, self->table, HW_V8_ARRAY_START + self->at,
                                              self->bytes, n_left < BLOCK ? n_left : BLOCK))
      return false;
    byte = self->bytes[self->at++ % BLOCK];
    *number |= (uint64_t) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return true;
  }
  return false;
}

/* An entry is two steps: of the offset, above some flags, and of the position, with its sign in the
 * lowest bit. */
static Position
find_position (const HwV8Heap *heap, uint64_t table, int64_t wanted)
{
  Cursor cursor;
  uint64_t offset = (uint64_t) FIRST_OFFSET, head, step;
  Position position = 0;

  cursor.heap = heap;
  cursor.table = table;
  cursor.length = hw_v8_get_length (heap, table);
  cursor.at = 0;
  while (cursor.length <= MAX_TABLE_SIZE && read_number (&cursor, &head) &&
         read_number (&cursor, &step)) {
    offset += head >> heap->layout->n_entry_flags;
    if ((int64_t) offset > wanted)
      break;
    position += step >> 1 ^ -(step & 1);
  }
  return position;
}

static int32_t
get_script_offset (Position position)
{
  return (position & POSITION_IS_EXTERNAL) == 0 ? POSITION_GET_OFFSET (position)
                                                : HW_V8_NO_POSITION;
}

int32_t
hw_v8_bytecode_find_position (const HwV8Heap *heap, uint64_t bytecode, int32_t offset)
{
  uint64_t table = hw_v8_get_field (heap, bytecode, heap->layout->bytecode_positions);

  return get_script_offset (
      find_position (heap, table, (int64_t) offset - (heap->layout->bytecode_start - 1)));
}

uint64_t
hw_v8_identify_pc (const HwV8Heap *heap, uint64_t pc)
{
  uint64_t words[4];
  uint64_t hash = hw_v8_hash (0, pc);

  if (heap->read (heap->data, pc - pc % sizeof words, words, sizeof words)) {
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
      hash = hw_v8_hash (hash, words[i]);
  }
  return hash;
}

static uint64_t
get_item (const HwV8Heap *heap, uint64_t array, int64_t index)
{
  if (index < 0 || index >= hw_v8_get_length (heap, array))
    return 0;
  return hw_v8_get_field (heap, array, HW_V8_ARRAY_START + index * HW_V8_WORD) &
         ~(uint64_t) WEAK_BIT;
}

/* Later versions put it in a wrapper. */
static uint64_t
unwrap_shared (const HwV8Heap *heap, uint64_t object)
{
  if (hw_v8_get_type (heap, object) != heap->layout->shared_type)
    object = hw_v8_get_field (heap, object, WRAPPER_SHARED);
  return hw_v8_get_type (heap, object) == heap->layout->shared_type ? object : 0;
}

static bool
read_code (HwV8Code *self, const HwV8Heap *heap, uint64_t object)
{
  const HwV8Layout *layout = heap->layout;
  bool is_stream = layout->stream_type != 0;
  uint64_t code = is_stream ? hw_v8_get_field (heap, object, STREAM_CODE) : object;
  uint64_t meta_map = hw_v8_get_field (heap, hw_v8_get_field (heap, object, 0), 0);

  if (hw_v8_get_type (heap, object) != (is_stream ? layout->stream_type : layout->code_type) ||
      hw_v8_get_field (heap, meta_map, 0) != meta_map ||
      (is_stream && hw_v8_get_field (heap, code, layout->code_stream) != object))
    return false;

  *self = (HwV8Code){ is_stream ? hw_v8_get_field (heap, code, layout->code_stream + HW_V8_WORD)
                                : object - 1 + (uint64_t) layout->code_start };
  self->deopt = hw_v8_get_field (heap, code, layout->code_deopt);
  if (hw_v8_get_type (heap, self->deopt) != layout->bytecode_type)
    self->shared = unwrap_shared (heap, get_item (heap, self->deopt, layout->inlining_index - 1));
  self->positions = hw_v8_get_field (heap, code, layout->code_deopt + HW_V8_WORD);
  if (self->shared == 0)
    self->deopt = self->positions = 0;
  return true;
}

/* A head starts with two pointers. Instructions often look like one, and it is slow to try it. */
static bool
may_be_head (const uint64_t *words)
{
  return hw_v8_is_pointer (words[0]) && hw_v8_is_pointer (words[1]);
}

/* Instructions follow their object's head, so that is the nearest one before them. Built-in code
 * has none, and is too long to be searched again for each address in it. */
static uint32_t
search_for_head (HwV8Code *self, const HwV8Heap *heap, uint64_t pc)
{
  uint64_t words[BLOCK / HW_V8_WORD];
  uint64_t block = pc - pc % BLOCK;

  for (; heap->read (heap->data, block, words, BLOCK); block -= BLOCK) {
    for (size_t at = BLOCK; at > 0;) {
      at -= CODE_ALIGNMENT;
      if (block + at < pc && may_be_head (&words[at / HW_V8_WORD]) &&
          read_code (self, heap, block + at + 1))
        return (uint32_t) (pc - (block + at));
    }
    if (block % HEAP_PAGE == 0 ||
        (block % STRETCH == 0 && hw_v8_recall (heap, hw_v8_identify_pc (heap, block)) == NO_OBJECT))
      break;
  }

  for (uint64_t at = pc - pc % STRETCH; at > block; at -= STRETCH)
    hw_v8_keep (heap, hw_v8_identify_pc (heap, at), NO_OBJECT);
  return NO_OBJECT;
}

bool
hw_v8_code_find (HwV8Code *self, const HwV8Heap *heap, uint64_t pc)
{
  uint64_t key = hw_v8_identify_pc (heap, pc);
  uint32_t distance = hw_v8_recall (heap, key);

  if (distance == NO_OBJECT)
    return false;
  if (distance != 0 && read_code (self, heap, pc - distance + 1))
    return true;

  distance = search_for_head (self, heap, pc);
  hw_v8_keep (heap, key, distance);
  return distance != NO_OBJECT;
}

size_t
hw_v8_code_find_sources (const HwV8Code *self, const HwV8Heap *heap, uint64_t pc,
                         HwV8Source *sources)
{
  uint64_t literals = get_item (heap, self->deopt, heap->layout->literals_index);
  uint64_t inlinings = get_item (heap, self->deopt, heap->layout->inlining_index);
  Position position = find_position (heap, self->positions, (int64_t) (pc - self->start));
  size_t n = 0;

  for (int64_t index; (index = POSITION_GET_INLINING (position)) >= 0; n++) {
    Inlining inlining;
    int64_t offset = index * (int64_t) sizeof inlining;

    if (n == HW_V8_MAX_INLINED - 1 || offset >= hw_v8_get_length (heap, inlinings) ||
        !hw_v8_read (heap, inlinings, HW_V8_ARRAY_START + offset, &inlining, sizeof inlining)) {
      position = n = 0;
      break;
    }
    sources[n].position = get_script_offset (position);
    sources[n].shared = inlining.literal < 0
                            ? self->shared
                            : unwrap_shared (heap, get_item (heap, literals, inlining.literal));
    position = inlining.call;
  }
  sources[n] = (HwV8Source){ self->shared, get_script_offset (position) };
  return n + 1;
}
