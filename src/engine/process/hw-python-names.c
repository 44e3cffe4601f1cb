#include "engine/process/hw-python-names.h"

#include "engine/process/hw-python-lines.h"

#define NAME_UNKNOWN "[Python]"

typedef struct {
  guint32 function; /* HW_NONE until its record has come */
  HwPythonLines lines;
  GHashTable *frames; /* position → row + 1 */
} Code;

struct _HwPythonNames {
  HwBuilder *builder;
  GHashTable *codes; /* by number */
};

static void
free_code (gpointer data)
{
  Code *code = data;

  g_free ((gpointer) code->lines.bytes);
  g_hash_table_unref (code->frames);
  g_free (code);
}

HwPythonNames *
hw_python_names_new (HwBuilder *builder)
{
  HwPythonNames *self = g_new (HwPythonNames, 1);

  *self = (HwPythonNames){ builder, g_hash_table_new_full (NULL, NULL, NULL, free_code) };
  return self;
}

void
hw_python_names_free (HwPythonNames *self)
{
  g_hash_table_unref (self->codes);
  g_free (self);
}

static Code *
intern_code (HwPythonNames *self, guint32 number)
{
  Code *code = g_hash_table_lookup (self->codes, GUINT_TO_POINTER (number));

  if (code == NULL) {
    code = g_new (Code, 1);
    *code = (Code){ HW_NONE, .frames = g_hash_table_new (NULL, NULL) };
    g_hash_table_insert (self->codes, GUINT_TO_POINTER (number), code);
  }
  return code;
}

static guint32
find_frame (HwPythonNames *self, const Code *code, guint32 position)
{
  return hw_python_intern_frame (self->builder, code->function,
                                 hw_python_lines_find (&code->lines, position));
}

static HwFrame
copy_frame (HwPythonNames *self, guint32 row)
{
  return *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, row);
}

gboolean
hw_python_names_read (HwPythonNames *self, const HwPythonCodeRecord *record)
{
  const char *end = (const char *) record + record->record.size, *name, *path;
  gpointer position, row;
  GHashTableIter iter;
  Code *code;

  if (record->table_size > HW_PYTHON_MAX_LINE_TABLE ||
      sizeof *record + record->table_size >= record->record.size)
    return FALSE;
  name = (const char *) record->bytes + record->table_size;
  path = name + strlen (name) + 1;
  if (path >= end || (code = intern_code (self, record->id))->function != HW_NONE)
    return FALSE;

  code->function = hw_python_intern_function (self->builder, name, path, record->first_line);
  code->lines =
      (HwPythonLines){ record->version, record->first_line,
                       g_memdup2 (record->bytes, record->table_size), record->table_size };

  g_hash_table_iter_init (&iter, code->frames);
  while (g_hash_table_iter_next (&iter, &position, &row)) {
    HwFrame named = copy_frame (self, find_frame (self, code, GPOINTER_TO_UINT (position)));

    *(HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, GPOINTER_TO_UINT (row) - 1) =
        named;
  }
  return TRUE;
}

static guint32
add_unknown (HwPythonNames *self)
{
  HwFrame frame = copy_frame (self, hw_builder_intern_named_frame (self->builder, NAME_UNKNOWN, -1,
                                                                   HW_NONE, HW_CODE_MARKER));

  return hw_builder_add (self->builder, HW_TABLE_FRAMES, &frame);
}

guint32
hw_python_names_intern_frame (HwPythonNames *self, HwFrameWord word)
{
  Code *code = intern_code (self, hw_python_word_code (word));
  guint32 position = hw_python_word_position (word);
  guint32 row =
      GPOINTER_TO_UINT (g_hash_table_lookup (code->frames, GUINT_TO_POINTER (position))) - 1;

  if (row == HW_NONE) {
    row = code->function != HW_NONE ? find_frame (self, code, position) : add_unknown (self);
    g_hash_table_insert (code->frames, GUINT_TO_POINTER (position), GUINT_TO_POINTER (row + 1));
  }
  return row;
}
