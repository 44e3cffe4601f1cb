/* Each line is a letter and hexadecimal numbers. Strings (s), addresses (i) and stacks (t) are
 * numbered from 1, and 0 is none. Kinds of block (a), a size with a stack, are numbered from 0. */

#include "config.h"

#include "engine/formats/heaptrack/hw-heaptrack.h"

#include "engine/formats/heaptrack/hw-heap-ledger.h"
#include "engine/formats/hw-function-files.h"
#include "engine/formats/hw-suppression-file.h"

#include <glib/gi18n.h>
#include <string.h>

#define OLDEST_VERSION 1
#define NEWEST_VERSION 3
#define FIRST_WITH_LENGTHS 3
#define MILLISECOND_EXPONENT 6
#define MAX_INLINED 1024
#define LAST_LINE "# ips: "

typedef struct {
  gint64 size;
  guint32 account;
} Block;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwHeapLedger *ledger;
  HwFunctionFiles *functions;
  guint32 thread;
  gint64 version, page_size;

  GArray *strings, *frames, *stacks; /* guint32: the builder's row for each of the file's */
  GArray *blocks;
  GPtrArray *suppressions;
  gint64 last_allocated; /* -1 once it has been freed */
} Reader;

static gboolean
take_number (const char **text, gint64 *number)
{
  const char *next = *text + 1;
  guint64 value = 0;

  if (**text != ' ' || !g_ascii_isxdigit (*next))
    return FALSE;
  for (; g_ascii_isxdigit (*next); next++) {
    if (value > G_MAXINT64 >> 4)
      return FALSE;
    value = value << 4 | (guint) g_ascii_xdigit_value (*next);
  }
  *text = next;
  *number = (gint64) value;
  return *next == ' ' || *next == '\0';
}

static gboolean
take_row (const char **text, const GArray *table, guint32 *row)
{
  gint64 number;

  if (!take_number (text, &number) || number >= table->len)
    return FALSE;
  *row = g_array_index (table, guint32, number);
  return TRUE;
}

gboolean
hw_heaptrack_sniff (const char *head, gsize length)
{
  return g_regex_match_simple ("\\s*v [0-9a-f]{5,6}(?: [0-9a-f]+)?[ \\t]*[\\r\\n]+\\s*[XIxms] ",
                               head, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

static gboolean
read_version (Reader *self, const char *text)
{
  gint64 release;

  if (self->version != 0 || !take_number (&text, &release))
    return FALSE;
  if (!take_number (&text, &self->version) || self->version < OLDEST_VERSION ||
      self->version > NEWEST_VERSION)
    hw_import_fail (
        self->import,
        _ ("It is in version %lld of heaptrack’s format, and Hotwick reads %d to %d. Convert it with “heaptrack_print --print-flamegraph”, and open the result."),
        (long long) self->version, OLDEST_VERSION, NEWEST_VERSION);
  return TRUE;
}

static gboolean
read_command (Reader *self, const char *text)
{
  HwInfo *info = hw_builder_get_info (self->builder);
  g_autofree char *line = g_strstrip (g_utf8_make_valid (text, -1));
  g_autofree char *name = NULL;

  if (info->command != NULL || line[0] == '\0')
    return TRUE;
  info->command = g_strsplit (line, " ", -1);
  name = g_path_get_basename (info->command[0]);
  hw_import_name_thread (self->import, self->thread, name, -1);
  return TRUE;
}

static gboolean
read_string (Reader *self, const char *text)
{
  gint64 length;

  if (self->version >= FIRST_WITH_LENGTHS && !take_number (&text, &length))
    return FALSE;
  g_array_append_vals (
      self->strings, &(HwString){ hw_import_symbol (self->import, text + (*text == ' '), -1) }, 1);
  return TRUE;
}

/* The file is the line's, which is another function's where heaptrack missed the inlining. */
static guint32
add_location (Reader *self, guint32 module, const guint32 level[3], guint32 caller)
{
  HwString name = level[0] != 0 ? level[0] : hw_import_name_unknown (self->import, module);
  guint32 file =
      hw_builder_intern_file (self->builder, hw_import_reuse_name (self->import, level[1]));
  HwLocation location = { hw_function_files_find (self->functions, module, name, file), file,
                          level[2], caller };

  hw_function_files_declare_source (self->functions, location.function);
  return hw_builder_intern_location (self->builder, &location);
}

static guint32
intern_unknown_frame (Reader *self)
{
  HwFrame frame = { 0, HW_NONE, add_location (self, HW_NONE, (guint32[3]){ 0 }, HW_NONE) };

  return hw_builder_intern_frame (self->builder, &frame);
}

/* heaptrack 1.5 writes an inlined function that has no symbol as "caller::name", which would make
 * it another function for each caller. Only in Rust can that be a function's true name. */
static void
drop_caller_from_name (Reader *self, guint32 level[3], HwString caller)
{
  const char *name = hw_import_reuse_name (self->import, level[0]);
  const char *prefix = hw_import_reuse_name (self->import, caller);
  g_autofree char *own = NULL;

  if (!g_str_has_prefix (name, prefix) || !g_str_has_prefix (name + strlen (prefix), "::") ||
      g_str_has_suffix (hw_import_reuse_name (self->import, level[1]), ".rs"))
    return;
  own = g_strdup (name + strlen (prefix) + strlen ("::"));
  if (own[0] != '\0' && strpbrk (own, ":(") == NULL)
    level[0] = hw_builder_intern_string (self->builder, own, -1);
}

/* ADDRESS MODULE [FUNCTION [FILE LINE]]…, from the innermost inlined function outward. */
static gboolean
read_address (Reader *self, const char *text)
{
  HwFrame frame = { .location = HW_NONE };
  guint32 levels[MAX_INLINED][3];
  guint n_levels = 0;
  HwString path;

  if (*text++ != ' ')
    return FALSE;
  text += strcspn (text, " ");
  if (!take_row (&text, self->strings, &path))
    return FALSE;

  do {
    guint32 *level = memset (levels[n_levels++], 0, sizeof levels[0]);
    gint64 line = 0;

    if ((*text != '\0' && !take_row (&text, self->strings, &level[0])) ||
        (*text != '\0' &&
         !(take_row (&text, self->strings, &level[1]) && take_number (&text, &line))))
      return FALSE;
    level[2] = (guint32) line;
  } while (*text != '\0' && n_levels < MAX_INLINED);

  if (*text != '\0')
    hw_import_fail (
        self->import,
        _ ("It has more functions inlined at one address than the limit of %d. Check that it is not damaged."),
        MAX_INLINED);

  for (guint i = 0; i + 1 < n_levels; i++)
    drop_caller_from_name (self, levels[i], levels[i + 1][0]);
  frame.module =
      hw_import_module (self->import, hw_import_reuse_name (self->import, path), -1, NULL);
  while (n_levels > 0)
    frame.location = add_location (self, frame.module, levels[--n_levels], frame.location);
  g_array_append_vals (self->frames, &(guint32){ hw_builder_intern_frame (self->builder, &frame) },
                       1);
  return TRUE;
}

static gboolean
read_stack (Reader *self, const char *text)
{
  guint32 frame, parent;

  if (!take_row (&text, self->frames, &frame) || !take_row (&text, self->stacks, &parent))
    return FALSE;
  if (frame == HW_NONE)
    frame = intern_unknown_frame (self);
  g_array_append_vals (self->stacks,
                       &(guint32){ hw_builder_intern_stack (self->builder, parent, frame) }, 1);
  return TRUE;
}

static gboolean
is_in_operator_new (Reader *self, const HwStack *stack)
{
  const HwFrame *frame = hw_builder_get (self->builder, HW_TABLE_FRAMES, stack->frame);
  const HwLocation *location = hw_builder_get (self->builder, HW_TABLE_LOCATIONS, frame->location);
  const HwFunction *function =
      hw_builder_get (self->builder, HW_TABLE_FUNCTIONS, location->function);
  const char *name = hw_builder_get_string (self->builder, function->name);

  return location->caller == HW_NONE && stack->parent != HW_NONE &&
         (strncmp (name, "operator new(", strlen ("operator new(")) == 0 ||
          strncmp (name, "operator new[](", strlen ("operator new[](")) == 0);
}

/* As in heaptrack's own reports, a block is charged to the code that said "new". One form of the
 * operator may call another, and that one a third. */
static guint32
find_caller_of_new (Reader *self, guint32 stack)
{
  for (int i = 0; i < 3; i++) {
    const HwStack *row = hw_builder_get (self->builder, HW_TABLE_STACKS, stack);

    if (is_in_operator_new (self, row))
      stack = row->parent;
  }
  return stack;
}

static gboolean
read_block (Reader *self, const char *text)
{
  guint32 stack;
  Block block;

  if (!take_number (&text, &block.size) || !take_row (&text, self->stacks, &stack))
    return FALSE;
  stack = stack != HW_NONE
              ? find_caller_of_new (self, stack)
              : hw_builder_intern_stack (self->builder, HW_NONE, intern_unknown_frame (self));
  block.account = hw_heap_ledger_find_account (self->ledger, stack, block.size);
  g_array_append_val (self->blocks, block);
  return TRUE;
}

/* A block is temporary if it is freed before the next allocation. The file has no threads or
 * addresses, so one of the same size and stack passes for it. */
static gboolean
read_change (Reader *self, const char *text, gboolean is_allocation)
{
  const Block *block;
  gint64 number;

  if (!take_number (&text, &number) || number >= self->blocks->len)
    return FALSE;

  block = &g_array_index (self->blocks, Block, number);
  if (is_allocation)
    hw_heap_ledger_allocate (self->ledger, block->account, block->size);
  else
    hw_heap_ledger_release (self->ledger, block->account, block->size,
                            number == self->last_allocated);
  if (is_allocation || number == self->last_allocated)
    self->last_allocated = is_allocation ? number : -1;
  return TRUE;
}

static gboolean
read_time (Reader *self, const char *text)
{
  gint64 time;

  if (!take_number (&text, &time) ||
      !hw_decimal_scale ((HwDecimal){ time }, MILLISECOND_EXPONENT, &time))
    return FALSE;
  hw_heap_ledger_advance (self->ledger, time);
  return TRUE;
}

static gboolean
read_resident (Reader *self, const char *text)
{
  gint64 size;

  if (!take_number (&text, &size) || __builtin_mul_overflow (size, self->page_size, &size))
    return FALSE;
  hw_heap_ledger_note_resident (self->ledger, size);
  return TRUE;
}

/* These are the program's own, from __lsan_default_suppressions(). */
static gboolean
read_suppression (Reader *self, const char *text)
{
  if (!hw_suppression_file_add_line (text, strlen (text), self->suppressions, NULL))
    hw_import_warn (
        self->import,
        _ ("Some of the program’s suppressions cannot be used, so their leaks are counted."));
  return TRUE;
}

/* Lines are referred to by their number, so nothing after a damaged one could be trusted. */
static gboolean
define (Reader *self, gboolean (*read) (Reader *self, const char *text), const char *text)
{
  return hw_import_count (self->import, HW_IMPORT_DEFINITIONS, 1) && read (self, text);
}

static gboolean
read_line (Reader *self, const char *line)
{
  switch (line[0]) {
  case '+':
  case '-':
    return read_change (self, line + 1, line[0] == '+');
  case 's':
    return define (self, read_string, line + 1);
  case 'i':
    return define (self, read_address, line + 1);
  case 't':
    return define (self, read_stack, line + 1);
  case 'a':
    return define (self, read_block, line + 1);
  case 'c':
    return read_time (self, line + 1);
  case 'R':
    return read_resident (self, line + 1);
  case 'v':
    return read_version (self, line + 1);
  case 'X':
    return read_command (self, line + 1);
  case 'I':
    return take_number (&(const char *){ line + 1 }, &self->page_size);
  case 'S':
    return read_suppression (self, line + 1);
  case 'x':
  case 'm':
    hw_import_fail (
        self->import,
        _ ("It is raw heaptrack data, which has no names yet. Pass it through heaptrack_interpret, and open the result."));
    return TRUE;
  default:
    return line[0] == '\0' || line[0] == '#' || line[0] == 'A';
  }
}

static void
read_lines (Reader *self, HwInput *input)
{
  gboolean is_whole = FALSE;
  const char *line;
  gsize length;

  while (hw_import_count (self->import, HW_IMPORT_VALUES, 1) &&
         (line = hw_input_read_line (input, &length)) != NULL) {
    goffset end = hw_input_get_offset (input);

    is_whole |= line[0] == '#' && g_str_has_prefix (line, LAST_LINE);
    if (length > HW_MAX_NAME_LENGTH)
      hw_import_refuse (self->import, HW_LIMIT_NAME_LENGTH);
    else if (!read_line (self, line) && *hw_input_peek (input, 1, &length) != '\0')
      hw_import_fail (self->import,
                      _ ("It is damaged on line %llu, before offset %lld. Get a new copy of it."),
                      (unsigned long long) hw_input_get_line_number (input), (long long) end);
  }

  if (!is_whole) {
    hw_import_warn (
        self->import,
        _ ("The file ends before the program did. What was in use then shows as leaked."));
    hw_builder_get_info (self->builder)->complete = FALSE;
  }
}

static GArray *
new_table (guint32 none)
{
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint32)), &none, 1);
}

HwProfile *
hw_heaptrack_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "heaptrack");
  guint32 thread = hw_import_thread (import, 0, 0);
  g_autoptr (HwHeapLedger) ledger = hw_heap_ledger_new (import, thread);
  g_autoptr (HwFunctionFiles) functions = hw_function_files_new (import);
  g_autoptr (GArray) strings = new_table (0);
  g_autoptr (GArray) frames = new_table (HW_NONE);
  g_autoptr (GArray) stacks = new_table (HW_NONE);
  g_autoptr (GArray) blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  g_autoptr (GPtrArray) suppressions = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .ledger = ledger,
    .functions = functions,
    .thread = thread,
    .strings = strings,
    .frames = frames,
    .stacks = stacks,
    .blocks = blocks,
    .suppressions = suppressions,
    .last_allocated = -1,
  };

  hw_builder_get_info (self.builder)->mode = g_strdup ("alloc");
  read_lines (&self, input);
  hw_builder_get_info (self.builder)->suppressions = g_strdupv ((GStrv) suppressions->pdata);
  g_free (hw_function_files_settle (functions));
  hw_heap_ledger_finish (ledger);
  return hw_import_finish (import, error);
}
