/* The target for CPython's memory: its exports, frames, objects and tables of lines. */

#include "engine/process/hw-python-lines.h"
#include "engine/process/hw-python-threads.h"
#include "fuzz/hw-fuzz.h"
#include "unwind/python/hw-python-thread-name.h"

/* The input lies at BASE, and starts with a thread's state. Its first byte picks the version. */
#define BASE 0x10000
#define N_VERSIONS 5

/* Where the seeds put things, and what stands for each type. */
enum {
  CALL = 0x200,
  FRAME = 0x240,
  ENTRY = 0x2c0,
  CODE = 0x320,
  NAME = 0x420,
  TABLE = 0x460,
  SEED_SIZE = 0x4a0,
  CODE_TYPE = 1,
  STRING_TYPE,
  BYTES_TYPE,
};

typedef struct {
  HwPythonMemory memory;
  const guint8 *data;
  gsize size;
} Memory;

static const uint8_t *
get (HwPythonMemory *memory, uint64_t address, size_t size)
{
  const Memory *self = (Memory *) memory;
  guint64 offset = address - BASE;

  g_assert_true (size > 0 && size <= HW_PYTHON_MAX_LINE_TABLE);
  return offset < self->size && size <= self->size - offset ? self->data + offset : NULL;
}

static HwPython
make_python (guint choice)
{
  guint32 version = HW_PYTHON_VERSION (3, 10 + choice % N_VERSIONS);

  return (HwPython){ .version = version,
                     .layout = hw_python_layout_find (version),
                     .runtime = BASE,
                     .code_type = CODE_TYPE,
                     .code_type_name = 1,
                     .string_type = STRING_TYPE,
                     .bytes_type = BYTES_TYPE };
}

static void
check_text (const HwPythonText *text)
{
  char cut[8];
  gsize size = hw_python_text_to_utf8 (text, cut, sizeof cut);
  g_autofree char *whole = g_malloc (size);

  g_assert_cmpuint (hw_python_text_to_utf8 (text, whole, size), ==, size);
  g_assert_true (strlen (whole) < size && g_str_has_prefix (whole, cut));
}

gboolean
hw_fuzz_run_python (const char *name, const guint8 *data, gsize size)
{
  Memory memory = { { get }, data, size };
  HwPython python = make_python (size > 0 ? data[0] : 0), opened;
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  gboolean has_line = FALSE;
  HwPythonFrames frames;
  HwPythonFrame frame;
  HwPythonText text;
  HwPythonCode code;
  guint32 position;

  hw_python_open (&opened, &memory.memory, BASE);
  hw_python_find_thread (&python, &memory.memory, known, 0);

  hw_python_frames_init (&frames, &python, &memory.memory, BASE);
  while (hw_python_frames_next (&frames, &frame)) {
    HwPythonLines lines = { python.version };

    g_assert_cmpuint (frame.anchor, !=, 0);
    if (hw_python_find_thread_name (&python, &memory.memory, &frame, &text))
      check_text (&text);
    if (!hw_python_code_read (&code, &python, &memory.memory, frame.code) ||
        hw_python_frame_locate (&frame, &python, &code, &position) != HW_PYTHON_FRAME_SHOWN)
      continue;

    check_text (&code.name);
    g_assert_cmpuint (position, <=, HW_PYTHON_NO_POSITION);
    lines.first_line = code.first_line;
    if (code.table_size > 0 && (lines.bytes = get (&memory.memory, code.table, code.table_size)))
      lines.size = code.table_size;
    has_line |= hw_python_lines_find (&lines, position) == 8;
  }
  /* Any ring has to be noticed early, since the thread that is sampled waits meanwhile. */
  g_assert_cmpuint (frames.frames.length, <=, 3 * size);
  return has_line;
}

static void
put (guint8 *seed, gsize offset, guint64 value)
{
  memcpy (seed + offset, &value, sizeof value);
}

/* One frame, at the first instruction of a function whose body starts on line 8. */
static GBytes *
make_seed (guint choice, gboolean is_ring)
{
  const HwPythonLayout *layout = make_python (choice).layout;
  guint8 *seed = g_malloc0 (SEED_SIZE);

  put (seed, layout->thread.call, layout->thread.call != 0 ? BASE + CALL : 0);
  put (seed, layout->thread.frame != 0 ? layout->thread.frame : CALL + layout->call.frame,
       BASE + FRAME);
  put (seed, CALL + layout->call.caller, BASE + 0x100);
  put (seed, FRAME + layout->frame.code, BASE + CODE);
  if (layout->code.bytecode != 0)
    put (seed, FRAME + layout->frame.position, BASE + CODE + layout->code.bytecode);
  if (layout->minor >= 12) {
    put (seed, FRAME + layout->frame.caller, BASE + ENTRY);
    put (seed, ENTRY + layout->frame.caller, is_ring ? BASE + ENTRY : 0);
    seed[ENTRY + layout->frame.owner] = 3;
  } else if (is_ring) {
    put (seed, FRAME + layout->frame.caller, BASE + FRAME);
  }

  put (seed, CODE, 1);
  put (seed, CODE + HW_PYTHON_OBJECT_TYPE, CODE_TYPE);
  put (seed, CODE + layout->code.first_line, 7);
  put (seed, CODE + layout->code.name, BASE + NAME);
  put (seed, CODE + layout->code.path, BASE + NAME);
  put (seed, CODE + layout->code.line_table, BASE + TABLE);

  put (seed, NAME + HW_PYTHON_OBJECT_TYPE, STRING_TYPE);
  put (seed, NAME + HW_PYTHON_OBJECT_LENGTH, 1);
  seed[NAME + 32] = 0x64;
  seed[NAME + layout->string.ascii] = 'f';

  put (seed, TABLE + HW_PYTHON_OBJECT_TYPE, BYTES_TYPE);
  put (seed, TABLE + HW_PYTHON_OBJECT_LENGTH, 2);
  put (seed, TABLE + 32, layout->minor == 10 ? 0x0102 : 0x02e8);
  seed[0] = choice;
  return g_bytes_new_take (seed, SEED_SIZE);
}

void
hw_fuzz_seed_python (const char *name, GPtrArray *seeds)
{
  for (guint i = 0; i < 2 * N_VERSIONS; i++)
    g_ptr_array_add (seeds, make_seed (i, i >= N_VERSIONS));
}
