#include "config.h"

#include "engine/disassembly/hw-disassembly.h"

#include "engine/base/hw-compare.h"
#include "engine/disassembly/hw-listing.h"
#include "engine/symbols/hw-symbolizer.h"
#include "engine/symbols/saved/hw-resymbolize.h"

#include <glib/gi18n.h>

/* Less of the function's total than this is not worth explaining by a stall. */
#define MIN_STALL_SHARE 0.05

/* One copy of the function, or one function that it was inlined into. */
typedef struct {
  HwListing *listing;
  guint32 module;
  HwInstructionCost *rows; /* for each instruction */
  gboolean is_host;        /* the listing is of another function */
  const HwPlace *inlined;  /* then, how its file names the function; or NULL */
} Copy;

typedef struct {
  HwDisassembly *result;
  const HwDisassembly *earlier;
  GArray *copies;
  GHashTable *namers; /* by module; NULL for a file that cannot be used */
} Builder;

static void
clear (gpointer data)
{
  HwDisassembly *self = data;

  hw_profile_unref (self->profile);
  g_ptr_array_unref (self->listings);
  g_free ((gpointer) self->rows);
  g_free (self->problem);
}

HwDisassembly *
hw_disassembly_ref (HwDisassembly *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
hw_disassembly_unref (HwDisassembly *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* Takes @text. The first is about the costliest frame. */
static void
note_problem (Builder *self, char *text)
{
  if (self->result->problem == NULL)
    self->result->problem = text;
  else
    g_free (text);
}

static gboolean
is_native (HwCodeKind kind)
{
  return kind == HW_CODE_OWN || kind == HW_CODE_LIBRARY || kind == HW_CODE_GO ||
         kind == HW_CODE_GO_LIBRARY;
}

static void
free_namer (gpointer namer)
{
  if (namer != NULL)
    hw_native_namer_class.free (namer);
}

static HwNativeNamer *
open_module (Builder *self, guint32 row)
{
  const HwProfile *profile = self->result->profile;
  const HwModule *module = &profile->modules[row];
  HwModuleFile file = { profile->strings[module->path], profile->strings[module->build_id], -1 };
  g_autofree char *shown = g_filename_display_name (file.path);
  g_autoptr (GError) error = NULL;
  gpointer namer = NULL;

  if (g_hash_table_lookup_extended (self->namers, GUINT_TO_POINTER (row), NULL, &namer))
    return namer;

  if (*file.build_id != '\0')
    namer =
        hw_native_namer_new (&file, (const char *const[]){ HW_SYSTEM_DEBUG_FOLDER, NULL }, &error);
  if (error != NULL)
    note_problem (self,
                  g_strdup_printf (_ ("Cannot read the code of “%s”: %s."), shown, error->message));
  else if (namer == NULL)
    note_problem (
        self,
        g_strdup_printf (
            _ ("“%s” ran without a build id, so nothing shows that the file is still the same. Link it with --build-id, and record again."),
            shown));
  g_hash_table_insert (self->namers, GUINT_TO_POINTER (row), namer);
  return namer;
}

static gboolean
holds (const HwListing *listing, const HwProfile *profile, const HwFrame *frame)
{
  return frame->offset >= listing->start && frame->offset < listing->end &&
         g_str_equal (listing->build_id,
                      profile->strings[profile->modules[frame->module].build_id]);
}

static HwListing *
read_listing (Builder *self, const HwFrame *frame)
{
  HwNativeNamer *namer;
  HwListing *listing;

  for (guint i = 0; self->earlier != NULL && i < self->earlier->listings->len; i++) {
    if (holds (self->earlier->listings->pdata[i], self->result->profile, frame))
      return hw_listing_ref (self->earlier->listings->pdata[i]);
  }
  if ((namer = open_module (self, frame->module)) == NULL)
    return NULL;

  hw_image_guard_begin ();
  listing = hw_listing_new (namer, frame->offset);
  if (!hw_image_guard_end () || !hw_native_namer_class.is_intact (namer))
    g_clear_pointer (&listing, hw_listing_unref);
  if (listing == NULL)
    note_problem (
        self,
        g_strdup (_ (
            "Its file does not say where the function starts and ends, or it is too long to list.")));
  return listing;
}

static Copy *
find_copy (Builder *self, const HwFrameCost *cost)
{
  const HwProfile *profile = self->result->profile;
  const HwFrame *frame = &profile->frames[cost->frame];
  Copy copy = { .module = frame->module, .is_host = TRUE };

  if (!hw_resymbolize_suits (profile) || frame->module == HW_NONE || frame->offset == 0 ||
      !is_native (profile->functions[profile->locations[cost->location].function].kind)) {
    note_problem (self, g_strdup (_ ("Only code from a native program or library that Hotwick or "
                                     "perf recorded can be disassembled.")));
    return NULL;
  }
  self->result->is_native = TRUE;
  for (guint i = 0; i < self->copies->len; i++) {
    if (holds (g_array_index (self->copies, Copy, i).listing, profile, frame))
      return &g_array_index (self->copies, Copy, i);
  }
  if (self->copies->len == HW_MAX_LISTINGS) {
    note_problem (self, g_strdup_printf (_ ("Only the %d costliest copies of it are listed."),
                                         HW_MAX_LISTINGS));
    return NULL;
  }
  if ((copy.listing = read_listing (self, frame)) == NULL)
    return NULL;

  g_ptr_array_add (self->result->listings, copy.listing);
  copy.rows = g_new0 (HwInstructionCost, copy.listing->n_instructions);
  g_array_append_val (self->copies, copy);
  return &g_array_index (self->copies, Copy, self->copies->len - 1);
}

static void
add_cost (Builder *self, const HwFrameCost *cost)
{
  const HwProfile *profile = self->result->profile;
  const HwLocation *location = &profile->locations[cost->location];
  Copy *copy = find_copy (self, cost);
  guint32 depth = 0, index;

  self->result->function_total += cost->total;
  if (copy == NULL) {
    self->result->unlisted += cost->total;
    return;
  }

  /* A caller's frame is one byte before the return address, and so inside its call. */
  index = hw_listing_find (copy->listing, profile->frames[cost->frame].offset);
  copy->rows[index].self += cost->self;
  copy->rows[index].total += cost->total;
  /* The session may have lines from a debug file that is no longer at hand. */
  if (location->file != HW_NONE && location->line != 0) {
    copy->rows[index].file = profile->strings[profile->files[location->file].path];
    copy->rows[index].line = location->line;
  }

  for (guint32 at = location->caller; at != HW_NONE; at = profile->locations[at].caller)
    depth++;
  copy->is_host &= depth > 0;
  if (copy->inlined == NULL && depth < copy->listing->instructions[index].n_places)
    copy->inlined = &copy->listing->instructions[index].places[depth];
}

/* Returns the function's own place among the instruction's, or NULL. */
static const HwPlace *
find_own_place (const Copy *copy, const HwInstruction *instruction)
{
  if (!copy->is_host)
    return instruction->places;
  for (guint32 i = 0; copy->inlined != NULL && i < instruction->n_places; i++) {
    const HwPlace *place = &instruction->places[i];

    if (g_str_equal (place->name, copy->inlined->name) &&
        place->declared_at == copy->inlined->declared_at)
      return place;
  }
  return NULL;
}

static void
place_row (HwInstructionCost *row, const HwInstruction *instruction, const HwPlace *own)
{
  const HwPlace *last = &instruction->places[instruction->n_places - 1];

  row->inlined = last != own ? last->name : NULL;
  for (const HwPlace *place = own; place <= last && own->file.path != NULL; place++) {
    if (place->line != 0 && g_strcmp0 (place->file.path, own->file.path) == 0) {
      row->file = place->file.path;
      row->line = place->line;
    }
  }
}

/* The samples at the start of a loop come from its end, not from the instruction above it. */
static gboolean
stalls (const HwDisassembly *result, const Copy *copy, guint32 index)
{
  const HwInstruction *instruction = &copy->listing->instructions[index];
  const HwInstructionCost *row = &copy->rows[index];

  return index + 1 < copy->listing->n_instructions && instruction->may_stall &&
         !instruction[1].repeats && !instruction[1].starts_loop &&
         row[1].self > MAX (row->self, 0) &&
         (double) row[1].self >= MIN_STALL_SHARE * (double) result->function_total;
}

static void
add_rows (const HwDisassembly *result, const Copy *copy, GArray *rows)
{
  gboolean follows_gap = rows->len > 0;

  for (guint32 i = 0; i < copy->listing->n_instructions; i++) {
    const HwInstruction *instruction = &copy->listing->instructions[i];
    const HwPlace *own = find_own_place (copy, instruction);
    HwInstructionCost row = copy->rows[i];

    row.stalls = stalls (result, copy, i);
    if (copy->is_host && own == NULL && row.total == 0 && !row.stalls) {
      follows_gap = rows->len > 0;
      continue;
    }
    if (own != NULL)
      place_row (&row, instruction, own);
    row.address = instruction->address;
    row.text = instruction->text;
    row.target = instruction->target;
    row.module = copy->module;
    row.follows_gap = follows_gap;
    follows_gap = FALSE;
    g_array_append_val (rows, row);
  }
}

static guint32
find_hot_row (const HwDisassembly *self)
{
  guint32 hot = self->n_rows > 0 ? 0 : HW_NONE;

  for (guint32 i = 1; i < self->n_rows; i++) {
    if (self->rows[i].total > self->rows[hot].total)
      hot = i;
  }
  return hot != HW_NONE && hot > 0 && self->rows[hot - 1].stalls ? hot - 1 : hot;
}

static int
compare_costs (gconstpointer first, gconstpointer second)
{
  const HwFrameCost *a = first, *b = second;

  return HW_COMPARE (b->total, a->total);
}

static void
clear_copy (gpointer copy)
{
  g_free (((Copy *) copy)->rows);
}

HwDisassembly *
hw_disassembly_new (HwProfile *profile, const HwQuery *query, const HwKey *function,
                    const HwDisassembly *earlier, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwDisassembly) self = g_atomic_rc_box_new0 (HwDisassembly);
  g_autoptr (GHashTable) namers = g_hash_table_new_full (NULL, NULL, NULL, free_namer);
  g_autoptr (GArray) copies = g_array_new (FALSE, FALSE, sizeof (Copy));
  g_autoptr (GArray) costs = NULL;
  Builder builder = { self, earlier, copies, namers };
  guint32 metric = hw_query_get_metric (query, profile);
  GArray *rows;

  g_array_set_clear_func (copies, clear_copy);
  self->profile = hw_profile_ref (profile);
  self->listings = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_listing_unref);
  costs = hw_frame_costs_new (profile, query, function, &self->total, cancellable, error);
  if (costs == NULL)
    return NULL;
  if (metric != HW_NONE)
    self->metric = profile->metrics[metric];

  g_array_sort (costs, compare_costs);
  for (guint i = 0; i < costs->len; i++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    add_cost (&builder, &g_array_index (costs, HwFrameCost, i));
  }

  rows = g_array_new (FALSE, FALSE, sizeof (HwInstructionCost));
  for (guint i = 0; i < copies->len; i++)
    add_rows (self, &g_array_index (copies, Copy, i), rows);
  self->n_rows = rows->len;
  self->rows = (gpointer) g_array_free (rows, FALSE);
  self->hot_row = find_hot_row (self);
  return g_steal_pointer (&self);
}

char *
hw_instruction_cost_dup_text (const HwInstructionCost *row)
{
  return row->target != NULL ? g_strdup_printf ("%s <%s>", row->text, row->target)
                             : g_strdup (row->text);
}
