#include "engine/sources/agent/calls/hw-line-counts.h"

#include "engine/sources/agent/calls/hw-coverage.h"
#include "engine/symbols/managed/hw-generated.h"
#include "engine/symbols/managed/hw-pdb.h"

/* One line of one method. It has run as often as its busiest statement. */
typedef struct {
  guint32 stack;
  gint64 count;
} Line;

typedef struct {
  guint32 il_offset;
  guint32 line; /* an index in `lines` */
} Statement;

typedef struct {
  guint32 first_statement;
  guint32 end_statement;
  gint64 count;
} Block;

struct _HwLineCounts {
  HwCalls *calls;
  HwManagedNames *names;
  GHashTable *pdbs; /* module → HwPdb, or NULL if it has none */
  GArray *lines;
  GArray *statements; /* by method, and then by offset */
  GArray *blocks;

  guint32 method; /* the last block's */
  guint32 next_statement;
};

static void
free_pdb (gpointer pdb)
{
  if (pdb != NULL)
    hw_pdb_free (pdb);
}

HwLineCounts *
hw_line_counts_new (HwCalls *calls, HwManagedNames *names)
{
  HwLineCounts *self = g_new (HwLineCounts, 1);

  *self = (HwLineCounts){
    .calls = calls,
    .names = names,
    .pdbs = g_hash_table_new_full (NULL, NULL, NULL, free_pdb),
    .lines = g_array_new (FALSE, FALSE, sizeof (Line)),
    .statements = g_array_new (FALSE, FALSE, sizeof (Statement)),
    .blocks = g_array_new (FALSE, FALSE, sizeof (Block)),
  };
  return self;
}

void
hw_line_counts_free (HwLineCounts *self)
{
  g_hash_table_unref (self->pdbs);
  g_array_unref (self->lines);
  g_array_unref (self->statements);
  g_array_unref (self->blocks);
  g_free (self);
}

/* Returns NULL if the method has no lines to cover. The symbolizer warns of a PDB that is bad. */
static GArray *
read_points (HwLineCounts *self, guint32 module, guint32 token)
{
  const HwAssembly *assembly =
      hw_symbolizer_get_assembly (self->calls->source.recording->symbolizer, module);
  GArray *points = NULL;
  gpointer pdb;

  if (assembly == NULL || !hw_coverage_includes_module (self->calls, module) ||
      hw_method_is_generated (assembly, token))
    return NULL;

  hw_image_guard_begin ();
  if (!g_hash_table_lookup_extended (self->pdbs, GUINT_TO_POINTER (module), NULL, &pdb))
    g_hash_table_insert (self->pdbs, GUINT_TO_POINTER (module), pdb = hw_pdb_open (assembly, NULL));
  if (pdb != NULL)
    points = hw_pdb_read_points (pdb, token, NULL);
  if (!hw_image_guard_end ())
    g_clear_pointer (&points, g_array_unref);
  return points;
}

/* Appends a method's lines and statements. A line's frame is that of its first statement. */
static void
read_method (HwLineCounts *self, guint32 module, guint32 token)
{
  HwRecording *recording = self->calls->source.recording;
  g_autoptr (GArray) points = read_points (self, module, token);
  g_autoptr (GHashTable) indices = g_hash_table_new (NULL, NULL); /* document and line → index */

  for (guint i = 0; points != NULL && i < points->len; i++) {
    const HwSequencePoint *point = &g_array_index (points, HwSequencePoint, i);
    gpointer key = GSIZE_TO_POINTER ((gsize) point->document << 32 | point->line), index;

    if (point->line == 0)
      continue;
    if (!g_hash_table_lookup_extended (indices, key, NULL, &index)) {
      guint32 frame = hw_symbolizer_get_managed_frame (recording->symbolizer, module, token,
                                                       (gint32) point->il_offset);
      Line line = { hw_builder_intern_stack (recording->builder, HW_NONE, frame) };

      g_hash_table_insert (indices, key, index = GUINT_TO_POINTER (self->lines->len));
      g_array_append_val (self->lines, line);
    }
    g_array_append_vals (self->statements,
                         &(Statement){ point->il_offset, GPOINTER_TO_UINT (index) }, 1);
  }
}

static void
add_row (HwLineCounts *self, const Line *line, gint64 count, guint32 thread, gint64 time)
{
  HwBuilder *builder = self->calls->source.recording->builder;
  gint64 weights[HW_MAX_METRICS] = { 0 };

  weights[hw_builder_intern_metric (builder, "lines", HW_UNIT_COUNT)] = count;
  hw_builder_add_sample (builder, time, thread, line->stack, 0, weights);
}

void
hw_line_counts_list (HwLineCounts *self, guint32 assembly, guint32 thread, gint64 time)
{
  guint32 module = hw_managed_names_get_module (self->names, assembly);
  const HwAssembly *file =
      hw_symbolizer_get_assembly (self->calls->source.recording->symbolizer, module);
  guint n_lines = self->lines->len, n_statements = self->statements->len;

  if (file == NULL || !g_hash_table_add (self->calls->with_lines, GUINT_TO_POINTER (module)))
    return;

  hw_image_guard_begin ();
  for (guint32 token = 0; (token = hw_assembly_next_method (file, token)) != 0;)
    read_method (self, module, token);
  hw_image_guard_end ();

  for (guint i = n_lines; i < self->lines->len; i++)
    add_row (self, &g_array_index (self->lines, Line, i), 0, thread, time);
  g_array_set_size (self->lines, n_lines);
  g_array_set_size (self->statements, n_statements);
}

guint32
hw_line_counts_add_block (HwLineCounts *self, guint32 method, guint64 il_end)
{
  guint32 module, token;
  Block block;

  if (method != self->method) {
    self->method = method;
    self->next_statement = self->statements->len;
    if (hw_managed_names_get_token (self->names, method, &module, &token))
      read_method (self, module, token);
  }

  block = (Block){ self->next_statement, self->next_statement };
  while (block.end_statement < self->statements->len &&
         g_array_index (self->statements, Statement, block.end_statement).il_offset < il_end)
    block.end_statement++;
  if (block.end_statement == block.first_statement)
    return HW_NONE;

  self->next_statement = block.end_statement;
  g_array_append_val (self->blocks, block);
  return self->blocks->len - 1;
}

void
hw_line_counts_count (HwLineCounts *self, guint32 number, gint64 count, guint32 thread, gint64 time)
{
  Block *block = &g_array_index (self->blocks, Block, number);

  block->count += count;
  for (guint32 i = block->first_statement; i < block->end_statement; i++) {
    Line *line =
        &g_array_index (self->lines, Line, g_array_index (self->statements, Statement, i).line);

    if (block->count > line->count) {
      add_row (self, line, block->count - line->count, thread, time);
      line->count = block->count;
    }
  }
}
