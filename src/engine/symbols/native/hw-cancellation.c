#include "engine/symbols/native/hw-cancellation.h"

#include "engine/symbols/native/hw-eh-functions.h"
#include "engine/symbols/native/hw-ranges.h"

#include <string.h>

#define CALL_OPCODE 0xe8
#define CALL_SIZE 5
/* The middle helper calls the innermost, and the outermost may have a copy of it inlined. */
#define MAX_CALLERS 2

/* The innermost is written in assembly. It takes the call's number as its second argument, and this
 * is where it moves that and the rest to the kernel's registers. */
#define MOVES_X86_64                                                                               \
  "\x48\x89\xf0\x48\x89\xd7\x48\x89\xce\x4c\x89\xc2\x4d\x89\xca\x4c\x8b\x44\x24\x08\x4c\x8b\x4c\x24\x10"
#define MOVES_I386                                                                                 \
  "\x8b\x44\x24\x18\x8b\x5c\x24\x1c\x8b\x4c\x24\x20\x8b\x54\x24\x24\x8b\x74\x24\x28\x8b\x7c\x24\x2c\x8b\x6c\x24\x30\xcd\x80"

typedef struct {
  guint64 address;
  const Elf_Data *data;
} Text;

static gboolean
holds_libc (HwElf *file, const char *name)
{
  HwSection section;

  return g_str_has_prefix (name, "libc.so") || g_str_has_prefix (name, "libc-") ||
         (hw_elf_is_program (file) && !hw_elf_find_section (file, ".interp", &section));
}

static gboolean
calls (const Text *text, const HwRange *caller, guint64 callee)
{
  const guint8 *code = text->data->d_buf;
  guint64 end = MIN (caller->end - text->address, text->data->d_size);

  for (guint64 i = caller->start - text->address; i < end && end - i >= CALL_SIZE; i++) {
    gint32 distance;

    if (code[i] != CALL_OPCODE)
      continue;
    memcpy (&distance, code + i + 1, sizeof distance);
    if (text->address + i + CALL_SIZE + GINT32_FROM_LE (distance) == callee)
      return TRUE;
  }
  return FALSE;
}

/* Many functions call the middle helper. The outermost is the one from the same source file, which
 * lies next to it. */
static void
add_callers (GArray *helpers, const Text *text, const GArray *functions, guint64 innermost)
{
  const HwRange *all = (const HwRange *) functions->data;
  guint n_callers = 0;

  for (guint i = 0; i < functions->len; i++) {
    if (!calls (text, &all[i], innermost))
      continue;
    if (++n_callers > MAX_CALLERS) {
      g_array_set_size (helpers, 1);
      return;
    }
    for (guint j = MAX (i, 1) - 1; j <= i + 1 && j < functions->len; j++) {
      if (j == i || calls (text, &all[j], all[i].start))
        hw_ranges_add (helpers, all[j].start, all[j].end, 0);
    }
  }
}

GArray *
hw_find_cancellation_helpers (HwElf *file, const char *name)
{
  const char *moves = file->header.e_machine == EM_386 ? MOVES_I386 : MOVES_X86_64;
  g_autoptr (GArray) functions = NULL;
  const HwRange *innermost;
  const guint8 *found;
  HwSection section;
  GArray *helpers;
  Text text;

  if (!holds_libc (file, name) || !hw_elf_find_section (file, ".text", &section))
    return NULL;
  text = (Text){ section.header.sh_addr, hw_section_get_data (&section) };
  if (text.data == NULL ||
      (found = memmem (text.data->d_buf, text.data->d_size, moves, strlen (moves))) == NULL)
    return NULL;

  functions = hw_eh_functions_read (file);
  innermost =
      hw_ranges_find (functions, text.address + (found - (const guint8 *) text.data->d_buf));
  if (innermost == NULL)
    return NULL;

  helpers = hw_ranges_new ();
  hw_ranges_add (helpers, innermost->start, innermost->end, 0);
  add_callers (helpers, &text, functions, innermost->start);
  hw_ranges_sort (helpers);
  return helpers;
}
