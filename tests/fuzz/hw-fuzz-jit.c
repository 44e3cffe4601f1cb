/* The targets for what names a JIT's code: a perf map, a jitdump, and V8's heap. */

#include "engine/process/hw-jitdump.h"
#include "engine/process/hw-perf-map.h"
#include "fuzz/hw-fuzz.h"
#include "store/hw-test-random.h"
#include "unwind/runtimes/hw-v8-code.h"

#define HEAP 0x40000
#define POINTER(word) (HEAP + 8 * (word) + 1)
#define HIGH(number) ((guint64) (number) << 32)

static const guint64 addresses[] = { 0, 0x1008, 0x2000, G_MAXINT64, G_MAXUINT64 };

static FILE *
open_bytes (const guint8 *data, gsize size)
{
  return size > 0 ? fmemopen ((void *) data, size, "r") : fopen ("/dev/null", "re");
}

static gboolean
check_frames (HwBuilder *builder)
{
  g_autoptr (HwProfile) profile = hw_builder_snapshot (builder);

  hw_test_assert_sound (profile);
  return profile->n_frames > 0;
}

gboolean
hw_fuzz_run_perf_map (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwPerfMap *map = hw_perf_map_new (open_bytes (data, size));

  hw_perf_map_read (map, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (addresses); i++) {
    HwJitName found = { hw_perf_map_find (map, addresses[i]) };

    if (found.name != NULL)
      hw_jit_name_intern_frame (&found, builder, hw_perf_map_has_java (map));
  }
  hw_perf_map_free (map);
  return check_frames (builder);
}

void
hw_fuzz_seed_perf_map (const char *name, GPtrArray *seeds)
{
  static const char text[] =
      "1000 10 g\n0x2000 0x8 int a.B.c(int)\n1000 20 JS:*main file:///a.js:1:2\n3000 1 ha";

  g_ptr_array_add (seeds, g_bytes_new_static (text, strlen (text)));
}

gboolean
hw_fuzz_run_jitdump (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  HwJitdump *dump = hw_jitdump_new (open_bytes (data, size));
  HwJitName found;

  hw_jitdump_read (dump, 1000, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (addresses); i++) {
    if (hw_jitdump_find (dump, addresses[i], 50, &found) != NULL)
      hw_jit_name_intern_frame (&found, builder, FALSE);
  }
  hw_jitdump_free (dump);
  return check_frames (builder);
}

void
hw_fuzz_seed_jitdump (const char *name, GPtrArray *seeds)
{
  static const guint64 header[] = { 0x4a695444, 40, 0, 0, 0 };
  static const guint64 lines[] = { 2 | HIGH (56), 10, 0x1000, 1, 0x1000, 7, 'a' };
  static const guint64 load[] = { HIGH (64), 10, 0, 0x1000, 0x1000, 16, 1, 'f' };
  static const guint64 move[] = { 1 | HIGH (64), 20, 0, 0x2000, 0x1000, 0x2000, 16, 1 };
  GByteArray *seed = g_byte_array_new ();

  g_byte_array_append (seed, (const guint8 *) header, sizeof header);
  g_byte_array_append (seed, (const guint8 *) lines, sizeof lines);
  g_byte_array_append (seed, (const guint8 *) load, sizeof load);
  g_byte_array_append (seed, (const guint8 *) move, sizeof move);
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
}

static bool
read_heap (void *data, uint64_t address, void *bytes, size_t size)
{
  gsize length;
  const guint8 *heap = g_bytes_get_data (data, &length);

  if (address - HEAP > length || size > length - (address - HEAP))
    return false;
  memcpy (bytes, heap + (address - HEAP), size);
  return true;
}

/* The bytes are a heap, in which each word in turn is taken for the start of an object. */
gboolean
hw_fuzz_run_v8 (const char *name, const guint8 *data, gsize size)
{
  static uint64_t memo[HW_V8_MEMO_SIZE], era;
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  HwV8Layout layout = {
    .major = 10,
    .minor = 2,
    .tagged_size = 8,
    .scope_first_local = 3,
    .code_start = 32,
    .shared_type = 200,
    .scope_type = 201,
    .script_type = 202,
    .code_type = 203,
    .oddball_type = 131,
    .bytecode_type = 204,
  };
  HwV8Heap heap = { &layout, read_heap, bytes, memo, ++era };
  HwV8Source sources[HW_V8_MAX_INLINED];
  gboolean has_function = FALSE;
  HwV8Function function;
  HwV8Code code;

  g_assert_true (hw_v8_layout_complete (&layout));
  for (guint64 word = 0; word < MIN (size / 8, 128); word++) {
    if (hw_v8_read_function (&heap, POINTER (word), &function)) {
      g_assert_cmpuint (strnlen (function.name, HW_V8_MAX_NAME), <, HW_V8_MAX_NAME);
      has_function |= hw_v8_find_line (&heap, function.script, function.start) != 0;
    }
    hw_v8_bytecode_find_position (&heap, POINTER (word), 9);
    if (hw_v8_code_find (&code, &heap, POINTER (word)) && code.shared != 0)
      g_assert_cmpuint (hw_v8_code_find_sources (&code, &heap, POINTER (word), sources), <=,
                        HW_V8_MAX_INLINED);
  }
  return has_function;
}

void
hw_fuzz_seed_v8 (const char *name, GPtrArray *seeds)
{
  enum {
    MAP = 0,
    STRING_MAP = 2,
    SHARED_MAP = 4,
    SCRIPT_MAP = 6,
    CODE_MAP = 8
  };
  enum {
    STRING = 10,
    SHARED = 13,
    SCRIPT = 18,
    TABLE = 22,
    DEOPT = 25,
    CODE = 36
  };
  static const guint64 heap[64] = {
    [MAP] = POINTER (MAP),
    HIGH (255),
    [STRING_MAP] = POINTER (MAP),
    HIGH (8),
    [SHARED_MAP] = POINTER (MAP),
    HIGH (200),
    [SCRIPT_MAP] = POINTER (MAP),
    HIGH (202),
    [CODE_MAP] = POINTER (MAP),
    HIGH (203),
    [STRING] = POINTER (STRING_MAP),
    HIGH (3),
    0x620a61,
    [SHARED] = POINTER (SHARED_MAP),
    0,
    POINTER (STRING),
    0,
    POINTER (SCRIPT),
    [SCRIPT] = POINTER (SCRIPT_MAP),
    POINTER (STRING),
    POINTER (STRING),
    0,
    [TABLE] = POINTER (MAP),
    HIGH (2),
    0x0c02,
    [DEOPT] = POINTER (MAP),
    HIGH (8),
    [DEOPT + 8] = POINTER (SHARED),
    POINTER (TABLE),
    [CODE] = POINTER (CODE_MAP),
    0,
    POINTER (DEOPT),
    POINTER (TABLE),
  };

  g_ptr_array_add (seeds, g_bytes_new_static (heap, sizeof heap));
}
