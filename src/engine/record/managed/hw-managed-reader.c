#include "engine/record/managed/hw-managed-reader.h"

#define STRAY_PAGE_BITS 12

/* What was last found at an address. */
typedef struct _Place Place;
struct _Place {
  HwFrameWord word;
  guint64 address;
  const HwCode *code; /* NULL for a stray, whose code is not known */
  guint32 frame;
  Place *next_stray; /* in the same page */
};

typedef struct {
  HwAgentReader *reader;
  HwRuntimeId runtime;
  HwManagedNames *names;
  HwCodeMap *map;
  GHashTable *places; /* by word */
  GHashTable *strays; /* page → its first */
} Managed;

static gpointer
create (HwAgentReader *reader)
{
  Managed *self = g_new0 (Managed, 1);

  self->reader = reader;
  self->names = hw_managed_names_new (reader->recording);
  self->map = hw_code_map_new ();
  self->places = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  self->strays = g_hash_table_new (NULL, NULL);
  return self;
}

static void
free_part (gpointer part)
{
  Managed *self = part;

  hw_managed_names_free (self->names);
  hw_code_map_free (self->map);
  g_hash_table_unref (self->places);
  g_hash_table_unref (self->strays);
  g_free (self);
}

static Managed *
get_part (HwAgentReader *reader)
{
  return hw_agent_reader_get_part (reader, &hw_managed_part);
}

HwManagedNames *
hw_managed_reader_get_names (HwAgentReader *reader)
{
  return get_part (reader)->names;
}

HwRuntimeId
hw_managed_reader_get_runtime (HwAgentReader *reader)
{
  return get_part (reader)->runtime;
}

HwCodeMap *
hw_managed_reader_get_code_map (HwAgentReader *reader)
{
  return get_part (reader)->map;
}

static gint32
get_il_offset (const Place *place)
{
  gboolean follows_call = hw_frame_word_module (place->word) == HW_FRAME_RESUME_MODULE &&
                          place->address > place->code->start;

  return hw_code_get_il_offset (place->code, place->address - follows_call);
}

/* Its row is not shared, since the same address in another process is other code. */
static void
add_stray (Managed *self, Place *place)
{
  HwRecording *recording = self->reader->recording;
  gpointer page = GSIZE_TO_POINTER (place->address >> STRAY_PAGE_BITS);
  guint32 model = self->runtime == HW_RUNTIME_DOTNET
                      ? hw_builder_intern_named_frame (recording->builder, HW_NAME_RUNTIME_STUB, -1,
                                                       HW_NONE, HW_CODE_MANAGED_LIBRARY)
                      : hw_symbolizer_get_frame (recording->symbolizer, HW_NONE, place->address);
  HwFrame frame = *(const HwFrame *) hw_builder_get (recording->builder, HW_TABLE_FRAMES, model);

  frame.offset = place->address;
  place->frame = hw_builder_add (recording->builder, HW_TABLE_FRAMES, &frame);
  place->next_stray = g_hash_table_lookup (self->strays, page);
  g_hash_table_insert (self->strays, page, place);
}

static void
name_strays (Managed *self, const HwCode *code, guint64 page)
{
  Place *first = g_hash_table_lookup (self->strays, GSIZE_TO_POINTER (page));

  if (first == NULL)
    return;

  for (Place **link = &first; *link != NULL;) {
    Place *place = *link;

    if (!hw_code_holds (code, place->address)) {
      link = &place->next_stray;
      continue;
    }
    *link = place->next_stray;
    place->code = code;
    hw_managed_names_rename_frame (self->names, place->frame, code->method, get_il_offset (place));
  }
  g_hash_table_insert (self->strays, GSIZE_TO_POINTER (page), first);
}

static guint32
intern_address (Managed *self, HwFrameWord word, gint64 time)
{
  Place *place = g_hash_table_lookup (self->places, &word);

  if (place == NULL) {
    place = g_new0 (Place, 1);
    place->word = word;
    place->address = hw_frame_word_offset (word);
    g_hash_table_add (self->places, place);
  } else if (place->code == NULL || (time >= place->code->since && time < place->code->until)) {
    return place->frame;
  }

  place->code = hw_code_map_find (self->map, place->address, time);
  if (place->code != NULL)
    place->frame =
        hw_managed_names_intern_frame (self->names, place->code->method, get_il_offset (place));
  else
    add_stray (self, place);
  return place->frame;
}

guint32
hw_managed_reader_intern_frame (HwAgentReader *reader, HwFrameWord word, gint64 time)
{
  Managed *self = get_part (reader);

  if (hw_frame_word_module (word) == HW_FRAME_METHOD_MODULE)
    return hw_managed_names_intern_frame (self->names, hw_method_word_method (word),
                                          hw_method_word_il_offset (word));
  if (self->runtime == 0)
    return hw_symbolizer_get_frame (reader->recording->symbolizer, HW_NONE,
                                    hw_frame_word_offset (word));
  return intern_address (self, word, time);
}

static gboolean
read_code (Managed *self, const HwCodeRecord *record)
{
  const HwCode *code = hw_code_map_add (
      self->map, record, hw_recording_convert_time (self->reader->recording, record->time));

  if (code == NULL)
    return FALSE;
  for (guint64 page = code->start >> STRAY_PAGE_BITS;
       page <= (code->start + code->size - 1) >> STRAY_PAGE_BITS; page++)
    name_strays (self, code, page);
  return TRUE;
}

static gboolean
read_thread_name (Managed *self, const HwTextRecord *record)
{
  HwAgentThread *thread;

  if (record->number == 0)
    return FALSE;
  if (!self->reader->recording->options->threads && record->number != self->reader->first_tid)
    return TRUE;

  thread = hw_agent_reader_intern_thread (self->reader, record->number);
  thread->has_managed_name = FALSE;
  if (record->text[0] != '\0')
    thread->has_managed_name = hw_agent_reader_read_thread_name (self->reader, record);
  return TRUE;
}

static gboolean
read_runtime (Managed *self, const HwTextRecord *record)
{
  if (record->number != HW_RUNTIME_DOTNET && record->number != HW_RUNTIME_MONO)
    return FALSE;
  self->runtime = record->number;
  return TRUE;
}

static gboolean
read_record (gpointer part, const HwRecord *record)
{
  Managed *self = part;
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_RUNTIME:
    return record->size > sizeof (HwTextRecord) && read_runtime (self, whole);
  case HW_RECORD_MANAGED_THREAD_NAME:
    return record->size > sizeof (HwTextRecord) && read_thread_name (self, whole);
  case HW_RECORD_CODE:
    return record->size >= sizeof (HwCodeRecord) && read_code (self, whole);
  default:
    return hw_managed_names_read (self->names, record);
  }
}

const HwAgentPart hw_managed_part = {
  .create = create,
  .first_type = HW_RECORD_RUNTIME,
  .last_type = HW_RECORD_MANAGED_THREAD_NAME,
  .read = read_record,
  .free = free_part,
};
