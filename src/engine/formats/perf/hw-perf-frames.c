/* perf names no module for an inlined frame, which has that of the next frame at its address. But
 * it also calls a whole function inlined if its name in the debug information is not its symbol, as
 * with much of glibc. Such an orphan gets the module that most of its samples have close by. */

#include "engine/formats/perf/hw-perf-frames.h"

#include "engine/formats/hw-pairs.h"
#include "engine/model/hw-index.h"

#include <string.h>

#define NEARBY (64U << 10)
/* The part of an address that is the same wherever its module was loaded. */
#define PAGE_MASK 0xfffU

typedef struct {
  HwString name;
  guint32 module;
  guint32 frame; /* with just those two, or HW_NONE until it is needed */
  gboolean inlined, has_offset;
  guint64 offset;
} Meaning;

/* The text after an address, kept beside its meaning so that it is parsed once. */
typedef struct {
  Meaning meaning;
  gsize length;
  char text[];
} Place;

typedef struct {
  const GPtrArray *places;
  HwSlice text;
} PlaceKey;

typedef struct {
  Meaning *meaning;
  char digits[16]; /* of the address, which few frames need as a number */
  gsize n_digits;
  guint32 module, file, line;
  gboolean inlined;
} Entry;

/* A running majority vote. */
typedef struct {
  guint32 module;
  guint64 lead;
} Vote;

struct _HwPerfFrames {
  HwImport *import;
  HwBuilder *builder;
  GPtrArray *places;
  HwIndex place_index;
  GArray *entries; /* the innermost first */
  GArray *votes;   /* for each function */

  /* A symbol is a name in a module, and where it starts. */
  HwPairs names, symbols;
  GArray *symbol_files; /* guint32 */
};

#define ENTRY(i) (&g_array_index (self->entries, Entry, i))

HwPerfFrames *
hw_perf_frames_new (HwImport *import)
{
  HwPerfFrames *self = g_new0 (HwPerfFrames, 1);

  self->import = import;
  self->builder = hw_import_get_builder (import);
  self->places = g_ptr_array_new_with_free_func (g_free);
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->votes = g_array_new (FALSE, TRUE, sizeof (Vote));
  self->symbol_files = g_array_new (FALSE, FALSE, sizeof (guint32));
  return self;
}

void
hw_perf_frames_free (HwPerfFrames *self)
{
  g_ptr_array_unref (self->places);
  hw_index_clear (&self->place_index);
  g_array_unref (self->entries);
  g_array_unref (self->votes);
  hw_pairs_clear (&self->names);
  hw_pairs_clear (&self->symbols);
  g_array_unref (self->symbol_files);
  g_free (self);
}

static Meaning
parse_meaning (HwPerfFrames *self, HwSlice text)
{
  HwPerfPlace place = hw_perf_parse_place (text);
  Meaning meaning = {
    .module = HW_NONE,
    .frame = HW_NONE,
    .inlined = hw_slice_equal (place.module, "inlined"),
    .has_offset = place.offset.length > 0,
    .offset = hw_slice_parse_hex (place.offset),
  };

  if (!meaning.inlined && !hw_slice_equal (place.module, HW_NAME_UNKNOWN))
    meaning.module =
        hw_import_module (self->import, place.module.start, (gssize) place.module.length, NULL);
  meaning.name =
      place.symbol.length > 0 && !hw_slice_equal (place.symbol, HW_NAME_UNKNOWN)
          ? hw_import_symbol (self->import, place.symbol.start, (gssize) place.symbol.length)
          : hw_import_name_unknown (self->import, meaning.module);
  return meaning;
}

static gboolean
match_place (gconstpointer data, guint32 row)
{
  const PlaceKey *key = data;
  const Place *place = key->places->pdata[row];

  return place->length == key->text.length &&
         memcmp (place->text, key->text.start, place->length) == 0;
}

static Place *
intern_place (HwPerfFrames *self, HwSlice text)
{
  guint32 hash = hw_hash_bytes (text.start, text.length);
  guint32 row =
      hw_index_find (&self->place_index, hash, match_place, &(PlaceKey){ self->places, text });
  Place *place;

  if (row != HW_NONE)
    return self->places->pdata[row];

  place = g_malloc (sizeof *place + text.length);
  place->meaning = parse_meaning (self, text);
  place->length = text.length;
  memcpy (place->text, text.start, text.length);
  hw_index_add (&self->place_index, hash, self->places->len);
  g_ptr_array_add (self->places, place);
  if (self->places->len > HW_MAX_IMPORTED_PLACES)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_PLACES);
  return place;
}

void
hw_perf_frames_add (HwPerfFrames *self, HwSlice address, HwSlice place)
{
  Meaning *meaning = &intern_place (self, place.length > 0 ? place : address)->meaning;
  Entry entry = { meaning, .module = meaning->module, .file = HW_NONE,
                  .inlined = meaning->inlined };

  entry.n_digits = MIN (address.length, sizeof entry.digits);
  memcpy (entry.digits, address.start + address.length - entry.n_digits, entry.n_digits);
  g_array_append_val (self->entries, entry);
}

static guint64
get_address (const Entry *entry)
{
  return hw_slice_parse_hex ((HwSlice){ entry->digits, entry->n_digits });
}

void
hw_perf_frames_set_source (HwPerfFrames *self, const HwPerfSource *source)
{
  g_autofree char *path = g_strndup (source->file.start, source->file.length);
  Entry *entry = ENTRY (self->entries->len - 1);

  entry->file = hw_builder_intern_file (self->builder, path);
  entry->line = source->line;
  entry->inlined |= source->inlined;
}

guint
hw_perf_frames_count (HwPerfFrames *self)
{
  return self->entries->len;
}

/* A line may belong to code that was inlined from another file, so a symbol keeps the first file
 * that it is seen in. Without an offset, there is no telling two symbols of one name apart. */
static guint32
find_declaring_file (HwPerfFrames *self, const Entry *entry)
{
  guint32 symbol;

  if (entry->inlined)
    return entry->file;
  if (!entry->meaning->has_offset || entry->file == HW_NONE)
    return HW_NONE;

  symbol = hw_pairs_intern (&self->symbols,
                            hw_pairs_intern (&self->names, entry->meaning->name, entry->module),
                            (get_address (entry) - entry->meaning->offset) & PAGE_MASK);
  if (symbol == self->symbol_files->len)
    g_array_append_val (self->symbol_files, entry->file);
  if (symbol >= HW_MAX_IMPORTED_PLACES)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_PLACES);
  return g_array_index (self->symbol_files, guint32, symbol);
}

static guint32
intern_frame (HwPerfFrames *self, const Entry *entry)
{
  Meaning *meaning = entry->meaning;
  gboolean is_plain = entry->file == HW_NONE && entry->module == meaning->module;
  HwLocation location = { .file = entry->file, .line = entry->line, .caller = HW_NONE };
  HwFunction function = { .name = meaning->name, .module = entry->module };
  guint32 frame;

  if (is_plain && meaning->frame != HW_NONE)
    return meaning->frame;

  function.file = find_declaring_file (self, entry);
  function.kind = hw_import_guess_kind (self->import, meaning->name, entry->module);
  location.function = hw_builder_intern_function (self->builder, &function);
  frame = hw_builder_intern_frame (
      self->builder,
      &(HwFrame){ 0, entry->module, hw_builder_intern_location (self->builder, &location) });
  if (is_plain)
    meaning->frame = frame;
  return frame;
}

static guint32
get_function (HwPerfFrames *self, guint32 frame)
{
  const HwFrame *row = hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);

  return ((const HwLocation *) hw_builder_get (self->builder, HW_TABLE_LOCATIONS, row->location))
      ->function;
}

static guint64
measure_distance (const Entry *entry, const Entry *other)
{
  guint64 first, second;

  if (other == NULL || other->module == HW_NONE)
    return G_MAXUINT64;
  first = get_address (entry);
  second = get_address (other);
  return MAX (first, second) - MIN (first, second);
}

static void
vote (HwPerfFrames *self, guint32 function, const Entry *orphan, const Entry *caller,
      const Entry *callee)
{
  const Entry *nearest =
      measure_distance (orphan, caller) < measure_distance (orphan, callee) ? caller : callee;
  guint32 module =
      nearest != NULL && measure_distance (orphan, nearest) < NEARBY ? nearest->module : HW_NONE;
  Vote *tally;

  if (function >= self->votes->len)
    g_array_set_size (self->votes, function + 1);
  tally = &g_array_index (self->votes, Vote, function);
  if (tally->lead == 0)
    tally->module = module;
  tally->lead += tally->module == module ? 1 : -1;
}

guint32
hw_perf_frames_take_stack (HwPerfFrames *self)
{
  guint32 stack = HW_NONE;
  const Entry *caller = NULL; /* the nearest with a module */
  guint callee = G_MAXUINT;   /* the same inward, plus one */

  for (guint i = self->entries->len; i-- > 0;) {
    Entry *entry = ENTRY (i);
    guint32 frame;

    if (entry->inlined && caller != NULL && get_address (caller) == get_address (entry))
      entry->module = caller->module;
    frame = intern_frame (self, entry);
    stack = hw_builder_intern_stack (self->builder, stack, frame);

    if (entry->module != HW_NONE) {
      caller = entry;
    } else if (entry->inlined) {
      for (callee = MIN (callee, i); callee > 0 && ENTRY (callee - 1)->module == HW_NONE;)
        callee--;
      vote (self, get_function (self, frame), entry, caller,
            callee > 0 ? ENTRY (callee - 1) : NULL);
    }
  }
  g_array_set_size (self->entries, 0);
  return stack;
}

void
hw_perf_frames_settle (HwPerfFrames *self)
{
  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_FRAMES); i++) {
    guint32 row = get_function (self, i);
    const Vote *tally = row < self->votes->len ? &g_array_index (self->votes, Vote, row) : NULL;
    HwFunction *function;

    if (tally == NULL || tally->lead == 0 || tally->module == HW_NONE)
      continue;
    function = hw_builder_edit (self->builder, HW_TABLE_FUNCTIONS, row);
    function->module = tally->module;
    function->kind =
        ((const HwModule *) hw_builder_get (self->builder, HW_TABLE_MODULES, tally->module))->kind;
    ((HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, i))->module = tally->module;
  }
}
