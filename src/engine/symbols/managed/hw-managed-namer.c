#include "config.h"

#include "engine/symbols/managed/hw-managed-namer.h"

#include "engine/base/hw-error.h"
#include "engine/symbols/common/hw-source-files.h"
#include "engine/symbols/managed/hw-bundle.h"
#include "engine/symbols/managed/hw-pdb.h"

#include <glib/gi18n.h>

struct _HwManagedNamer {
  char *name;
  HwAssembly *assembly;

  /* Set by the first batch of lines. */
  HwSourceFiles *sources;
  HwPdb *pdb;
};

/* Takes @image, which may be NULL. */
static HwAssembly *
read_assembly (const HwModuleFile *file, HwImage *image, GError **error)
{
  g_autoptr (HwAssembly) assembly = hw_assembly_new (image, error);

  if (assembly == NULL || !hw_module_file_check (file, assembly->image, assembly->mvid, error))
    return NULL;
  return g_steal_pointer (&assembly);
}

/* The runtime gives the name that the module was compiled with. Its file may have another. */
static HwAssembly *
find_in_bundle (const HwModuleFile *file, HwBundle bundle)
{
  const char *name = hw_path_get_name (file->path);
  HwAssembly *assembly = NULL;
  gboolean has_name = FALSE;
  HwBundleEntry entry;

  for (HwBundle rest = bundle; !has_name && hw_bundle_next (&rest, &entry);)
    has_name = hw_bundle_entry_has_name (&entry, name);
  while (assembly == NULL && hw_bundle_next (&bundle, &entry)) {
    if (has_name ? hw_bundle_entry_has_name (&entry, name) : entry.type == HW_BUNDLE_ASSEMBLY)
      assembly = read_assembly (file, hw_bundle_entry_extract (&entry), NULL);
  }
  return assembly;
}

static HwAssembly *
open_bundled (const HwModuleFile *file, const HwImage *program, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (program->path);
  g_autoptr (HwAssembly) assembly = NULL;
  HwBundle bundle;

  hw_image_guard_begin ();
  if (hw_bundle_init (&bundle, (HwByteReader){ program->data, program->size }))
    assembly = find_in_bundle (file, bundle);
  if (!hw_image_guard_end () || assembly == NULL) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_DAMAGED,
                         _ ("The program’s bundle is damaged, or is not the build that ran"));
    return NULL;
  }

  /* Its PDB lies beside the program. */
  assembly->image->path = g_build_filename (folder, hw_path_get_name (file->path), NULL);
  assembly->image->mtime_ns = program->mtime_ns;
  return g_steal_pointer (&assembly);
}

static HwAssembly *
open_assembly (const HwModuleFile *file, int fd, GError **error)
{
  g_autoptr (HwImage) program = fd < 0 ? hw_bundle_open_program (file->path) : NULL;

  if (program != NULL)
    return open_bundled (file, program, error);
  return read_assembly (file, hw_image_open (file->path, fd, error), error);
}

HwManagedNamer *
hw_managed_namer_new (const HwModuleFile *file, GError **error)
{
  HwAssembly *assembly = file->fd >= 0 ? open_assembly (file, file->fd, NULL) : NULL;
  HwManagedNamer *self;

  if (assembly == NULL && (assembly = open_assembly (file, -1, error)) == NULL)
    return NULL;
  self = g_new0 (HwManagedNamer, 1);
  self->name = g_path_get_basename (file->path);
  self->assembly = assembly;
  return self;
}

static void
free_namer (gpointer data)
{
  HwManagedNamer *self = data;

  g_clear_pointer (&self->pdb, hw_pdb_free);
  g_clear_pointer (&self->sources, hw_source_files_free);
  hw_assembly_free (self->assembly);
  g_free (self->name);
  g_free (self);
}

const HwAssembly *
hw_managed_namer_get_assembly (HwManagedNamer *self)
{
  return self->assembly;
}

static void
note_error (HwBatch *batch, const GError *error)
{
  if (batch->warning == NULL && !g_error_matches (error, HW_ERROR, HW_ERROR_NOT_FOUND))
    batch->warning = g_strdup (error->message);
}

static void
answer (HwManagedNamer *self, HwBatch *batch, HwSymbolRequest *request, HwPlace place)
{
  guint32 token = request->offset & G_MAXUINT32;
  g_auto (HwMethodName) method = { 0 };

  if (!hw_assembly_name_method (self->assembly, token, &method, NULL))
    method.name = hw_format_address_name (self->name, token);
  place.name = method.name;
  place.signature = method.signature;
  place.parameters = method.parameters;
  place.lambda = method.lambda;
  hw_batch_add_place (batch, request, &place);
}

static void
find_names (gpointer data, HwBatch *batch)
{
  batch->level = HW_SYMBOLS_NAMES;
  batch->has_lines = TRUE;
  for (guint i = 0; i < batch->requests->len; i++)
    answer (data, batch, &g_array_index (batch->requests, HwSymbolRequest, i), (HwPlace){ 0 });
}

/* Sets @sha256, which the result may point to. */
static HwSourcePath
resolve_document (HwManagedNamer *self, const HwSequencePoint *point, char **sha256)
{
  g_autofree char *path = hw_pdb_get_document (self->pdb, point->document, sha256, NULL);
  HwSourcePath source = hw_source_files_resolve (self->sources, NULL, path);

  /* The compiler's digest is of the very text that it read. */
  if (*sha256 != NULL)
    source.digest = *sha256;
  return source;
}

/* Takes in the lines of the statements after @point that start before @il_end. */
static void
widen_to_range (HwPlace *place, const GArray *points, const HwSequencePoint *point, guint32 il_end)
{
  const HwSequencePoint *end = (const HwSequencePoint *) points->data + points->len;
  guint32 last_line = point->line;

  for (const HwSequencePoint *next = point + 1; next < end && next->il_offset < il_end; next++) {
    if (next->line != 0 && next->document == point->document) {
      place->line = MIN (place->line, next->line);
      last_line = MAX (last_line, next->line);
    }
  }
  place->last_line = last_line > place->line ? last_line : 0;
}

static void
answer_with_line (HwManagedNamer *self, HwBatch *batch, HwSymbolRequest *request,
                  const GArray *points)
{
  const HwSequencePoint *first = hw_sequence_points_find_first (points);
  guint32 il_offset_plus_one = request->offset >> 32;
  g_autofree char *first_digest = NULL;
  g_autofree char *digest = NULL;
  HwPlace place = { 0 };

  if (first == NULL)
    return;
  place.declared_in = resolve_document (self, first, &first_digest);
  place.declared_at = first->line;
  if (il_offset_plus_one > 0) {
    const HwSequencePoint *point = hw_sequence_points_find (points, il_offset_plus_one - 1);

    place.file = resolve_document (self, point, &digest);
    place.line = point->line;
    widen_to_range (&place, points, point, request->detail.il_end);
  }
  answer (self, batch, request, place);
}

static void
find_lines (gpointer data, HwBatch *batch)
{
  g_autoptr (GError) error = NULL;
  HwManagedNamer *self = data;

  if (self->sources == NULL) {
    self->sources = hw_source_files_new (self->assembly->image->mtime_ns);
    if ((self->pdb = hw_pdb_open (self->assembly, &error)) == NULL)
      note_error (batch, error);
  }

  for (guint i = 0; self->pdb != NULL && i < batch->requests->len; i++) {
    HwSymbolRequest *request = &g_array_index (batch->requests, HwSymbolRequest, i);
    g_autoptr (GArray) points =
        hw_pdb_read_points (self->pdb, request->offset & G_MAXUINT32, &error);

    if (points == NULL) {
      note_error (batch, error);
      g_clear_error (&error);
      continue;
    }
    batch->level = HW_SYMBOLS_LINES;
    answer_with_line (self, batch, request, points);
  }
}

static gboolean
is_intact (gpointer data)
{
  return hw_image_is_intact (((HwManagedNamer *) data)->assembly->image);
}

const HwNamerClass hw_managed_namer_class = {
  .run = { [HW_STAGE_NAMES] = find_names, [HW_STAGE_LINES] = find_lines },
  .is_intact = is_intact,
  .free = free_namer,
};
