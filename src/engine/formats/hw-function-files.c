#include "engine/formats/hw-function-files.h"

#include "engine/formats/hw-pairs.h"

/* The rows with one object and name. */
typedef struct {
  guint32 n_declared;
  guint32 declared;
  guint32 undeclared; /* the first such row, if there is one */
} Family;

struct _HwFunctionFiles {
  HwImport *import;
  HwBuilder *builder;
  HwPairs families; /* a module and a name */
  HwPairs rows;     /* a family and a file, for each of the builder's functions */
  GByteArray *is_declared;
};

HwFunctionFiles *
hw_function_files_new (HwImport *import)
{
  HwFunctionFiles *self = g_new0 (HwFunctionFiles, 1);

  self->import = import;
  self->builder = hw_import_get_builder (import);
  self->is_declared = g_byte_array_new ();
  return self;
}

void
hw_function_files_free (HwFunctionFiles *self)
{
  hw_pairs_clear (&self->families);
  hw_pairs_clear (&self->rows);
  g_byte_array_unref (self->is_declared);
  g_free (self);
}

guint32
hw_function_files_find (HwFunctionFiles *self, guint32 module, HwString name, guint32 file)
{
  guint32 row;

  if (name == 0)
    name = hw_builder_intern_string (self->builder, HW_NAME_UNKNOWN, -1);
  row = hw_pairs_intern (&self->rows, hw_pairs_intern (&self->families, module, name), file);
  if (row == self->is_declared->len) {
    HwFunction function = { name, 0, module,
                            file, 0, hw_import_guess_kind (self->import, name, module) };

    hw_builder_add (self->builder, HW_TABLE_FUNCTIONS, &function);
    g_byte_array_append (self->is_declared, &(guint8){ FALSE }, 1);
  }
  return row;
}

void
hw_function_files_declare (HwFunctionFiles *self, guint32 function)
{
  self->is_declared->data[function] = TRUE;
}

void
hw_function_files_declare_source (HwFunctionFiles *self, guint32 function)
{
  static const char *const endings[] = { ".c", ".cc", ".cpp", ".cxx", NULL };
  guint32 row = self->rows.pairs[function].second;
  const HwSourceFile *file;
  const char *dot;

  if (row == HW_NONE)
    return;
  file = hw_builder_get (self->builder, HW_TABLE_FILES, row);
  dot = strrchr (hw_import_reuse_name (self->import, file->path), '.');
  if (dot != NULL && g_strv_contains (endings, dot))
    hw_function_files_declare (self, function);
}

static Family *
gather_families (HwFunctionFiles *self)
{
  Family *families = g_new0 (Family, self->families.length + 1);

  for (guint32 row = self->rows.length; row-- > 0;) {
    Family *family = &families[self->rows.pairs[row].first];

    family->n_declared += self->is_declared->data[row];
    *(self->is_declared->data[row] ? &family->declared : &family->undeclared) = row;
  }
  return families;
}

guint32 *
hw_function_files_settle (HwFunctionFiles *self)
{
  g_autofree Family *families = gather_families (self);
  guint32 *becomes = g_new (guint32, self->rows.length + 1);

  for (guint32 row = 0; row < self->rows.length; row++) {
    const Family *family = &families[self->rows.pairs[row].first];

    becomes[row] = row;
    if (self->is_declared->data[row])
      continue;

    /* Among several declared functions, there is no telling which one was meant. */
    becomes[row] = family->n_declared == 1 ? family->declared : family->undeclared;
    ((HwFunction *) hw_builder_edit (self->builder, HW_TABLE_FUNCTIONS, row))->file =
        family->n_declared > 1 ? HW_NONE : self->rows.pairs[becomes[row]].second;
  }

  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_LOCATIONS); i++) {
    HwLocation *location = hw_builder_edit (self->builder, HW_TABLE_LOCATIONS, i);

    location->function = becomes[location->function];
  }
  return becomes;
}
