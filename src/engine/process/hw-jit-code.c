#include "engine/process/hw-jit-code.h"

#include "engine/process/hw-listed-code.h"

#define PAGE_BITS 12

/* What was last found at an address. */
typedef struct _Place Place;
struct _Place {
  HwFrameWord word;
  guint64 address;
  const HwCode *code; /* NULL unless it has been announced */
  guint32 frame;
  gint64 time;         /* when it was first met */
  gboolean is_listed;  /* the frame has its name from a perf map or a jitdump */
  Place *next_unknown; /* in the same page */
};

struct _HwJitCode {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  guint32 pid;
  const HwArchive *archive;
  const HwJitTraits *traits;
  HwManagedNames *names;
  HwCodeMap *map;
  gint64 origin;
  HwListedCode *listed; /* NULL until it is needed */
  GHashTable *places;   /* by word */
  GHashTable *unknown;  /* page → its first place without code */
};

HwJitCode *
hw_jit_code_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint32 pid,
                 const HwArchive *archive)
{
  HwJitCode *self = g_new (HwJitCode, 1);

  *self = (HwJitCode){
    .builder = builder,
    .symbolizer = symbolizer,
    .pid = pid,
    .archive = archive,
    .names = hw_managed_names_new (builder, symbolizer),
    .map = hw_code_map_new (),
    .places = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
    .unknown = g_hash_table_new (NULL, NULL),
  };
  return self;
}

void
hw_jit_code_free (HwJitCode *self)
{
  g_clear_pointer (&self->listed, hw_listed_code_free);
  hw_managed_names_free (self->names);
  hw_code_map_free (self->map);
  g_hash_table_unref (self->places);
  g_hash_table_unref (self->unknown);
  g_free (self);
}

void
hw_jit_code_set_traits (HwJitCode *self, const HwJitTraits *traits)
{
  self->traits = traits;
  g_clear_pointer (&self->listed, hw_listed_code_free);
}

const HwJitTraits *
hw_jit_code_get_traits (const HwJitCode *self)
{
  return self->traits;
}

HwCodeMap *
hw_jit_code_get_map (HwJitCode *self)
{
  return self->map;
}

HwManagedNames *
hw_jit_code_get_names (HwJitCode *self)
{
  return self->names;
}

static HwIlRange
get_il_range (const Place *place)
{
  gboolean follows_call = hw_frame_word_module (place->word) == HW_FRAME_RESUME_MODULE &&
                          place->address > place->code->start;

  return hw_code_get_il_range (place->code, place->address - follows_call);
}

/* Its row is not shared, since the same address in another process is other code. */
static void
add_unknown (HwJitCode *self, Place *place)
{
  gpointer page = GSIZE_TO_POINTER (place->address >> PAGE_BITS);
  guint32 model = self->traits != NULL && self->traits->stub_name != NULL
                      ? hw_builder_intern_named_frame (self->builder, self->traits->stub_name, -1,
                                                       HW_NONE, HW_CODE_MANAGED_LIBRARY)
                      : hw_symbolizer_get_frame (self->symbolizer, HW_NONE, place->address);
  HwFrame frame = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, model);

  frame.offset = place->address;
  place->frame = hw_builder_add (self->builder, HW_TABLE_FRAMES, &frame);
  place->next_unknown = g_hash_table_lookup (self->unknown, page);
  g_hash_table_insert (self->unknown, page, place);
}

static void
name_unknown (HwJitCode *self, const HwCode *code, guint64 page)
{
  Place *first = g_hash_table_lookup (self->unknown, GSIZE_TO_POINTER (page));

  if (first == NULL)
    return;

  for (Place **link = &first; *link != NULL;) {
    Place *place = *link;

    if (!hw_code_holds (code, place->address)) {
      link = &place->next_unknown;
      continue;
    }
    *link = place->next_unknown;
    place->code = code;
    hw_managed_names_rename_frame (self->names, place->frame, code->method, get_il_range (place));
  }
  g_hash_table_insert (self->unknown, GSIZE_TO_POINTER (page), first);
}

gboolean
hw_jit_code_announce (HwJitCode *self, const HwCodeRecord *record, gint64 time)
{
  const HwCode *code = hw_code_map_add (self->map, record, time);

  if (code == NULL)
    return FALSE;
  for (guint64 page = code->start >> PAGE_BITS; page <= (code->start + code->size - 1) >> PAGE_BITS;
       page++)
    name_unknown (self, code, page);
  return TRUE;
}

static HwListedCode *
get_listed (HwJitCode *self)
{
  if (self->listed == NULL)
    self->listed = hw_listed_code_new (self->builder, self->symbolizer, self->pid, self->archive,
                                       self->origin);
  return self->listed;
}

void
hw_jit_code_set_origin (HwJitCode *self, gint64 origin)
{
  self->origin = origin;
}

void
hw_jit_code_note_jitdump (HwJitCode *self, const char *path)
{
  if (self->traits == NULL)
    hw_listed_code_note_jitdump (get_listed (self), path);
}

guint32
hw_jit_code_find_listed (HwJitCode *self, guint64 address, gint64 time)
{
  return self->traits == NULL ? hw_listed_code_find (get_listed (self), address, time) : HW_NONE;
}

/* For an address that was met before it was listed. */
static void
name_listed (HwJitCode *self, Place *place)
{
  guint32 frame = hw_listed_code_find_known (self->listed, place->address, place->time);

  if (frame != HW_NONE) {
    HwFrame named = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);

    *(HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, place->frame) = named;
    place->is_listed = TRUE;
  }
}

guint32
hw_jit_code_intern_frame (HwJitCode *self, HwFrameWord word, gint64 time)
{
  guint32 frame;
  Place *place;

  if (hw_frame_word_module (word) == HW_FRAME_METHOD_MODULE)
    return hw_managed_names_intern_frame (self->names, hw_method_word_method (word),
                                          (HwIlRange){ hw_method_word_il_offset (word), 0 });

  place = g_hash_table_lookup (self->places, &word);
  if ((frame = hw_jit_code_find_listed (self, hw_frame_word_offset (word), time)) != HW_NONE) {
    if (place != NULL && !place->is_listed)
      name_listed (self, place);
    return frame;
  }

  if (place == NULL) {
    place = g_new0 (Place, 1);
    place->word = word;
    place->time = time;
    place->address = hw_frame_word_offset (word);
    g_hash_table_add (self->places, place);
  } else if (place->code == NULL || (time >= place->code->since && time < place->code->until)) {
    return place->frame;
  }

  place->code = hw_code_map_find (self->map, place->address, time);
  if (place->code != NULL)
    place->frame =
        hw_managed_names_intern_frame (self->names, place->code->method, get_il_range (place));
  else
    add_unknown (self, place);
  return place->frame;
}

void
hw_jit_code_finish (HwJitCode *self)
{
  GHashTableIter iter;
  Place *place;

  if (self->listed == NULL)
    return;

  hw_listed_code_finish (self->listed);
  g_hash_table_iter_init (&iter, self->places);
  while (g_hash_table_iter_next (&iter, (gpointer *) &place, NULL)) {
    if (!place->is_listed)
      name_listed (self, place);
  }
}
