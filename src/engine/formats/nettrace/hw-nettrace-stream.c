/* After the magic and a banner, a file is a list of objects and then TAG_NULL. An object is
 * TAG_BEGIN, its type, its content and TAG_END. The first is the "Trace", and each of the rest is a
 * block: a size, padding to a multiple of four in the file, and that many bytes. */

#include "config.h"

#include "engine/formats/nettrace/hw-nettrace-stream.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-varint.h"

#include <glib/gi18n.h>

#define BANNER "\x14\0\0\0!FastSerialization.1"
#define LATEST_VERSION 5
#define TAG_NULL 1
#define TAG_BEGIN 5
#define TAG_END 6
#define TYPE_SIZE 15 /* three tags, two versions and the length of the name */
#define TRACE_SIZE 48
#define GUID_SIZE 16
#define MAX_TYPE_NAME 64
#define MAX_BLOCK_SIZE (16U << 20) /* the runtime's are 100 KiB */
#define MAX_SECONDS 1e9

#define BLOCK_IS_COMPRESSED 1

/* What a compressed header holds. The rest is as in the block's previous event. */
enum {
  HAS_KIND = 1 << 0,
  HAS_WRITER = 1 << 1,
  HAS_THREAD = 1 << 2,
  HAS_STACK = 1 << 3,
  HAS_ACTIVITY = 1 << 4,
  HAS_RELATED_ACTIVITY = 1 << 5,
  HAS_SIZE = 1 << 7,
};

typedef struct {
  guint32 kind, sequence, stack, size;
  guint64 thread, writer, ticks;
} Header;

typedef struct {
  HwNettraceProvider provider;
  guint32 id, version;
} Kind;

typedef struct {
  HwNettraceStream *stream;
  HwInput *input;
  HwImport *import;
  HwNettraceHandler handler;
  gpointer data;

  guint64 first_ticks, frequency;
  GHashTable *kinds;     /* the file's number → Kind */
  GHashTable *stacks;    /* the file's number → index + 1, since the last sequence point */
  GHashTable *sequences; /* writer → the number of its last event */
} Reader;

static const char *const provider_names[HW_N_NETTRACE_PROVIDERS] = {
  [HW_NETTRACE_RUNTIME] = "Microsoft-Windows-DotNETRuntime",
  [HW_NETTRACE_RUNDOWN] = "Microsoft-Windows-DotNETRuntimeRundown",
  [HW_NETTRACE_SAMPLER] = "Microsoft-DotNETCore-SampleProfiler",
  [HW_NETTRACE_EVENT_PIPE] = "Microsoft-DotNETCore-EventPipe",
};

guint64
hw_nettrace_read_wide (HwByteReader *cursor, guint size)
{
  guint64 low = hw_byte_reader_read (cursor, 4);

  return low | (guint64) hw_byte_reader_read (cursor, size - 4) << 32;
}

char *
hw_nettrace_read_text (HwByteReader *cursor)
{
  gsize length = 0;
  g_autofree gunichar2 *units = NULL;
  char *text;

  while (hw_byte_reader_peek (*cursor, 2 * length, 2) != 0)
    length++;
  units = g_new (gunichar2, length + 1);
  for (gsize i = 0; i <= length; i++)
    units[i] = hw_byte_reader_read (cursor, 2);

  /* A .NET string may hold half of a surrogate pair, which is no text. */
  text = g_utf16_to_utf8 (units, -1, NULL, NULL, NULL);
  return text != NULL ? text : g_strdup ("\ufffd");
}

static guint64
read_varint (HwByteReader *cursor)
{
  HwVarints bytes = { cursor->at, cursor->left > 0 ? cursor->at + cursor->left : cursor->at };
  guint64 value = hw_varints_take (&bytes);

  hw_byte_reader_take (cursor, bytes.failed ? G_MAXUINT64 : (guint64) (bytes.next - cursor->at));
  return value;
}

static gboolean
fail_at (Reader *self, goffset offset)
{
  g_autofree char *place = g_strdup_printf ("%" G_GOFFSET_FORMAT, offset);

  hw_import_fail (self->import, _ ("The .NET trace is damaged at offset %s. Get a new copy of it."),
                  place);
  return FALSE;
}

/* Takes the next @size bytes of the file, or notes that it is cut short. */
static HwByteReader
take (Reader *self, gsize size)
{
  gsize length;
  const char *bytes = hw_input_peek (self->input, size, &length);

  if (length < size) {
    self->stream->is_cut_short = TRUE;
    return HW_BYTE_READER_FAILED;
  }
  hw_input_skip (self->input, size);
  return (HwByteReader){ (const guint8 *) bytes, size };
}

static void
read_header (HwByteReader *block, gboolean is_compressed, Header *header)
{
  guint flags;

  if (!is_compressed) {
    hw_byte_reader_take (block, 4); /* the size of it all */
    header->kind = hw_byte_reader_read (block, 4) & G_MAXINT32;
    header->sequence = hw_byte_reader_read (block, 4);
    header->thread = hw_nettrace_read_wide (block, 8);
    header->writer = hw_nettrace_read_wide (block, 8);
    hw_byte_reader_take (block, 4); /* the processor */
    header->stack = hw_byte_reader_read (block, 4);
    header->ticks = hw_nettrace_read_wide (block, 8);
    hw_byte_reader_take (block, GUID_SIZE + GUID_SIZE);
    header->size = hw_byte_reader_read (block, 4);
    return;
  }

  flags = hw_byte_reader_read (block, 1);
  if ((flags & HAS_KIND) != 0)
    header->kind = read_varint (block);
  if ((flags & HAS_WRITER) != 0) {
    header->sequence += read_varint (block);
    header->writer = read_varint (block);
    read_varint (block); /* the processor */
  }
  header->sequence++;
  if ((flags & HAS_THREAD) != 0)
    header->thread = read_varint (block);
  if ((flags & HAS_STACK) != 0)
    header->stack = read_varint (block);
  header->ticks += read_varint (block);
  hw_byte_reader_take (block, (flags & HAS_ACTIVITY) != 0 ? GUID_SIZE : 0);
  hw_byte_reader_take (block, (flags & HAS_RELATED_ACTIVITY) != 0 ? GUID_SIZE : 0);
  if ((flags & HAS_SIZE) != 0)
    header->size = read_varint (block);
}

/* Counts how many of @writer's events lie between its last one and @next, and makes @last the
 * last. A number that goes back is that of a new thread with the same id. */
static void
count_lost (Reader *self, guint32 writer, guint32 next, guint32 last)
{
  gpointer key = GUINT_TO_POINTER (writer);
  guint32 gap = next - 1 - GPOINTER_TO_UINT (g_hash_table_lookup (self->sequences, key));

  g_hash_table_insert (self->sequences, key, GUINT_TO_POINTER (last));
  if (g_hash_table_size (self->sequences) > HW_MAX_IMPORTED_THREADS)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_THREADS);
  self->stream->n_lost += gap <= G_MAXINT32 ? gap : 0;
}

static gboolean
read_kind (Reader *self, const Header *header, HwByteReader payload)
{
  guint32 number = hw_byte_reader_read (&payload, 4);
  g_autofree char *provider = hw_nettrace_read_text (&payload);
  Kind kind = { HW_NETTRACE_OTHER, hw_byte_reader_read (&payload, 4) };

  g_free (hw_nettrace_read_text (&payload)); /* the name, which the runtime's own events lack */
  hw_byte_reader_take (&payload, 8);         /* the keywords */
  kind.version = hw_byte_reader_read (&payload, 4);
  for (HwNettraceProvider i = 0; i < HW_N_NETTRACE_PROVIDERS; i++) {
    if (g_strcmp0 (provider, provider_names[i]) == 0)
      kind.provider = i;
  }
  g_hash_table_insert (self->kinds, GUINT_TO_POINTER (number), g_memdup2 (&kind, sizeof kind));
  return hw_import_count (self->import, HW_IMPORT_LINKS, 1) && !payload.failed;
}

static gboolean
read_event (Reader *self, const Header *header, HwByteReader payload)
{
  const Kind *kind = g_hash_table_lookup (self->kinds, GUINT_TO_POINTER (header->kind));
  double seconds = (double) (gint64) (header->ticks - self->first_ticks) / (double) self->frequency;
  gpointer stack = NULL;
  HwNettraceEvent event;

  if (kind == NULL || ABS (seconds) > MAX_SECONDS ||
      (!g_hash_table_lookup_extended (self->stacks, GUINT_TO_POINTER (header->stack), NULL,
                                      &stack) &&
       header->stack != 0))
    return FALSE;

  event = (HwNettraceEvent){
    .provider = kind->provider,
    .id = kind->id,
    .version = kind->version,
    .time = (gint64) (MAX (seconds, 0) * 1e9 + 0.5),
    .tid = header->thread,
    .writer = header->writer,
    .stack = GPOINTER_TO_UINT (stack) - 1,
    .payload = payload,
  };
  count_lost (self, header->writer, header->sequence, header->sequence);
  self->handler (&event, self->data);
  return hw_import_count (self->import, HW_IMPORT_VALUES, 1) && !event.payload.failed;
}

/* Leaves @block at the start of an event that is damaged. */
static gboolean
read_events (Reader *self, HwByteReader *block,
             gboolean (*read) (Reader *, const Header *, HwByteReader))
{
  gboolean is_compressed = (hw_byte_reader_peek (*block, 2, 2) & BLOCK_IS_COMPRESSED) != 0;
  HwByteReader rest = hw_byte_reader_seek (*block, hw_byte_reader_peek (*block, 0, 2));
  Header header = { 0 };

  while (rest.left > 0) {
    HwByteReader payload;

    *block = rest;
    read_header (&rest, is_compressed, &header);
    payload = hw_byte_reader_take (&rest, header.size);
    hw_byte_reader_take (&rest, is_compressed ? 0 : MIN (-header.size % 4, rest.left));
    if (rest.failed || !read (self, &header, payload))
      return FALSE;
  }
  return !rest.failed;
}

/* The innermost frame comes first. */
static guint32
intern_stack (Reader *self, HwByteReader frames)
{
  HwNettraceStream *stream = self->stream;
  guint32 stack = HW_NONE;

  for (gsize i = frames.left / stream->pointer_size; i-- > 0;) {
    HwByteReader frame = hw_byte_reader_seek (frames, i * stream->pointer_size);
    guint64 address = hw_nettrace_read_wide (&frame, stream->pointer_size);

    stack =
        hw_pairs_intern (&stream->stacks, stack, hw_pairs_intern_id (&stream->addresses, address));
  }
  if (stream->addresses.length > HW_MAX_IMPORTED_PLACES)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_PLACES);
  if (stream->stacks.length > HW_MAX_IMPORTED_STACKS)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_STACKS);
  return stack;
}

static gboolean
read_stacks (Reader *self, HwByteReader block)
{
  guint32 first = hw_byte_reader_read (&block, 4);
  guint32 count = hw_byte_reader_read (&block, 4);

  for (guint32 i = 0; i < count; i++) {
    HwByteReader frames = hw_byte_reader_take (&block, hw_byte_reader_read (&block, 4));

    if (frames.failed || frames.left % self->stream->pointer_size != 0 ||
        !hw_import_count (self->import, HW_IMPORT_VALUES, frames.left / self->stream->pointer_size))
      return FALSE;
    g_hash_table_insert (self->stacks, GUINT_TO_POINTER (first + i),
                         GUINT_TO_POINTER (intern_stack (self, frames) + 1));
    if (g_hash_table_size (self->stacks) > HW_MAX_IMPORTED_RECORDS)
      hw_import_refuse (self->import, HW_LIMIT_IMPORTED_RECORDS);
  }
  return !block.failed;
}

/* It ends the life of the stacks' numbers, and says how many events each thread has written. */
static gboolean
read_sequence_point (Reader *self, HwByteReader block)
{
  guint32 count;

  hw_byte_reader_take (&block, 8); /* the time */
  count = hw_byte_reader_read (&block, 4);
  for (guint32 i = 0; i < count && !block.failed; i++) {
    guint32 writer = hw_nettrace_read_wide (&block, 8);
    guint32 written = hw_byte_reader_read (&block, 4);

    /* It is only a lower bound. */
    if (written >
        GPOINTER_TO_UINT (g_hash_table_lookup (self->sequences, GUINT_TO_POINTER (writer))))
      count_lost (self, writer, written + 1, written);
  }
  g_hash_table_remove_all (self->stacks);
  return !block.failed;
}

static gboolean
read_block (Reader *self, const char *type)
{
  goffset offset = hw_input_get_offset (self->input);
  HwByteReader head = take (self, 4 + (gsize) (-offset & 3));
  guint32 size = hw_byte_reader_read (&head, 4);
  HwByteReader block;
  gboolean is_sound = TRUE;

  if (size > MAX_BLOCK_SIZE)
    return fail_at (self, offset);
  block = take (self, size);
  if (self->stream->is_cut_short)
    return FALSE;

  if (g_str_equal (type, "EventBlock"))
    is_sound = read_events (self, &block, read_event);
  else if (g_str_equal (type, "MetadataBlock"))
    is_sound = read_events (self, &block, read_kind);
  else if (g_str_equal (type, "StackBlock"))
    is_sound = read_stacks (self, block);
  else if (g_str_equal (type, "SPBlock"))
    is_sound = read_sequence_point (self, block);
  else
    is_sound = FALSE;
  return is_sound || fail_at (self, hw_input_get_offset (self->input) - (goffset) block.left);
}

static gboolean
read_trace (Reader *self)
{
  HwNettraceStream *stream = self->stream;
  HwByteReader trace = take (self, TRACE_SIZE);
  g_autoptr (GDateTime) start = NULL;
  int date[8]; /* year, month, weekday, day, hour, minute, second and millisecond */

  for (gsize i = 0; i < G_N_ELEMENTS (date); i++)
    date[i] = (int) hw_byte_reader_read (&trace, 2);
  start = g_date_time_new_utc (date[0], date[1], date[3], date[4], date[5], date[6]);
  if (start != NULL && date[0] >= 1970)
    stream->started_at = (g_date_time_to_unix (start) * 1000 + date[7]) * 1000;

  self->first_ticks = hw_nettrace_read_wide (&trace, 8);
  self->frequency = hw_nettrace_read_wide (&trace, 8);
  stream->pointer_size = hw_byte_reader_read (&trace, 4);
  stream->pid = hw_byte_reader_read (&trace, 4);
  stream->n_processors = hw_byte_reader_read (&trace, 4);
  stream->interval = hw_byte_reader_read (&trace, 4);
  if (trace.failed)
    return FALSE;
  return (self->frequency > 0 && (stream->pointer_size == 4 || stream->pointer_size == 8)) ||
         fail_at (self, hw_input_get_offset (self->input) - TRACE_SIZE);
}

/* Returns FALSE at the end of the file, or after a failure. */
static gboolean
expect (Reader *self, const char *bytes, gsize size)
{
  HwByteReader found = take (self, size);

  return !found.failed && (hw_byte_reader_starts_with (found, bytes, size) ||
                           fail_at (self, hw_input_get_offset (self->input) - (goffset) size));
}

/* Reads an object up to its content. Returns the new name of its type, or NULL if there is none. */
static char *
read_type (Reader *self, guint32 *needed_version)
{
  static const char begin[] = { TAG_BEGIN, TAG_BEGIN, TAG_NULL };
  g_autofree char *name = NULL;
  HwByteReader part;
  gsize length;

  if (*hw_input_peek (self->input, 2, &length) == TAG_NULL && length == 1)
    return NULL;
  if (!expect (self, begin, sizeof begin))
    return NULL;

  part = take (self, TYPE_SIZE - sizeof begin);
  *needed_version = hw_byte_reader_peek (part, 4, 4);
  length = hw_byte_reader_peek (part, 8, 4);
  if (length > MAX_TYPE_NAME) {
    fail_at (self, hw_input_get_offset (self->input) - 4);
    return NULL;
  }
  part = take (self, length);
  if (self->stream->is_cut_short)
    return NULL;
  name = g_strndup ((const char *) part.at, length);
  return expect (self, &(char){ TAG_END }, 1) ? g_steal_pointer (&name) : NULL;
}

/* Returns the version of a file that is too new, or else 0. */
static guint32
read_objects (Reader *self)
{
  gsize length;
  const char *bytes = hw_input_peek (self->input, strlen (HW_NETTRACE_MAGIC) + 8, &length);
  HwByteReader head =
      hw_byte_reader_seek ((HwByteReader){ (guint8 *) bytes, length }, strlen (HW_NETTRACE_MAGIC));
  guint32 version = hw_byte_reader_peek (head, 4, 4);

  /* From version 6 on, a zero and the version stand in place of the banner. */
  if (hw_byte_reader_peek (head, 0, 4) == 0 && version > LATEST_VERSION)
    return version;
  if (!expect (self, HW_NETTRACE_MAGIC BANNER, sizeof HW_NETTRACE_MAGIC BANNER - 1))
    return 0;

  for (gboolean is_first = TRUE;; is_first = FALSE) {
    goffset offset = hw_input_get_offset (self->input);
    g_autofree char *type = read_type (self, &version);

    if (type == NULL || (is_first && !g_str_equal (type, "Trace") && !fail_at (self, offset)))
      return 0;
    if (is_first && version > LATEST_VERSION)
      return version;
    if (!(is_first ? read_trace (self) : read_block (self, type)) ||
        !expect (self, &(char){ TAG_END }, 1) || hw_import_has_failed (self->import))
      return 0;
  }
}

gboolean
hw_nettrace_stream_read (HwNettraceStream *self, HwInput *input, HwImport *import,
                         HwNettraceHandler handler, gpointer data, GError **error)
{
  g_autoptr (GHashTable) kinds = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) stacks = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) sequences = g_hash_table_new (NULL, NULL);
  Reader reader = {
    self, input, import, handler, data, .kinds = kinds, .stacks = stacks, .sequences = sequences,
  };
  guint32 later_version = read_objects (&reader);

  if (later_version != 0)
    g_set_error (
        error, HW_ERROR, HW_ERROR_TOO_NEW,
        _ ("It is a .NET trace in version %u of the nettrace format, and Hotwick reads versions 4 and 5. Record with “dotnet-trace collect” or DOTNET_EnableEventPipe=1, or convert it with “dotnet-trace convert --format speedscope”."),
        later_version);
  return later_version == 0;
}

void
hw_nettrace_stream_clear (HwNettraceStream *self)
{
  hw_pairs_clear (&self->addresses);
  hw_pairs_clear (&self->stacks);
}
