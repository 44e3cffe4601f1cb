#include "engine/process/hw-jitdump.h"

#include "engine/process/hw-code-map.h"

#define MAGIC 0x4a695444
#define FLAG_OTHER_CLOCK 1

#define MAX_NAME 4096
#define MAX_RECORD_SIZE (64 << 20)
#define MAX_LINES_SIZE (1 << 20)
/* Of memory, roughly, and what a record and a page of code take of that. */
#define BUDGET (512 << 20)
#define RECORD_COST 128
#define PAGE_COST 128
#define PAGE_SIZE 4096

enum {
  RECORD_LOAD,
  RECORD_MOVE,
  RECORD_LINES,
};

typedef struct {
  guint32 magic, version, size, machine, padding, pid;
  guint64 time, flags;
} Header;

typedef struct {
  guint32 type, size;
  guint64 time;
} Record;

typedef struct {
  guint32 pid, tid;
  guint64 address, start, size, index;
  char name[]; /* ends with a NUL, and the code follows */
} Load;

typedef struct {
  guint32 pid, tid;
  guint64 address, old_start, start, size, index;
} Move;

/* It comes before the code's own record. */
typedef struct {
  guint64 start, n_entries;
  char entries[]; /* each a LineEntry and a file's name, unaligned */
} Lines;

typedef struct {
  guint64 address;
  guint32 line, column;
} LineEntry;

typedef struct {
  const char *file;
  guint32 line;
} Line;

struct _HwJitdump {
  FILE *file;
  gint64 next; /* where the next record is; 0 before the header has been read */
  gint64 time;
  gint64 cost;
  gboolean has_other_clock;
  gboolean is_damaged;

  /* A code's method is its place among the names, and its offsets are places among the lines. */
  HwCodeMap *map;
  GPtrArray *names;
  GArray *lines;
  GStringChunk *text;
  GHashTable *by_index;

  GByteArray *body;
  guint64 lines_start; /* of the code that the entries are waiting for */
  GArray *entries;
};

HwJitdump *
hw_jitdump_new (FILE *file)
{
  HwJitdump *self = g_new (HwJitdump, 1);

  *self = (HwJitdump){
    .file = file,
    .map = hw_code_map_new (),
    .names = g_ptr_array_new (),
    .lines = g_array_new (FALSE, FALSE, sizeof (Line)),
    .text = g_string_chunk_new (MAX_NAME),
    .by_index = g_hash_table_new (NULL, NULL),
    .body = g_byte_array_new (),
    .entries = g_array_new (FALSE, FALSE, sizeof (HwIlMapEntry)),
  };
  return self;
}

void
hw_jitdump_free (HwJitdump *self)
{
  g_clear_pointer (&self->file, fclose);
  hw_code_map_free (self->map);
  g_ptr_array_unref (self->names);
  g_array_unref (self->lines);
  g_string_chunk_free (self->text);
  g_hash_table_unref (self->by_index);
  g_byte_array_unref (self->body);
  g_array_unref (self->entries);
  g_free (self);
}

static gboolean
add_code (HwJitdump *self, guint64 index, const HwCode *model, const HwIlMapEntry *entries)
{
  gsize size = model->n_entries * sizeof *entries;
  g_autofree HwCodeRecord *record = g_malloc (sizeof *record + size);
  const HwCode *code;

  *record = (HwCodeRecord){ .record.size = sizeof *record + size,
                            .start = model->start,
                            .size = model->size,
                            .method = model->method };
  if (size > 0)
    memcpy (record->map, entries, size);
  if ((code = hw_code_map_add (self->map, record, self->time)) == NULL)
    return FALSE;
  self->cost += (gint64) size + (gint64) (code->size / PAGE_SIZE + 1) * PAGE_COST;
  g_hash_table_insert (self->by_index, GSIZE_TO_POINTER (index), (gpointer) code);
  return TRUE;
}

/* The body has been given a NUL after its @size bytes, so a name that was cut short has an end. */
static gboolean
read_load (HwJitdump *self, const Load *load, gsize size)
{
  HwCode model = { .method = self->names->len };
  gboolean is_added;

  if (size <= sizeof *load || load->size > G_MAXUINT32)
    return FALSE;
  if (load->size == 0 || load->name[0] == '\0')
    return TRUE;

  g_ptr_array_add (self->names, g_string_chunk_insert_const (self->text, load->name));
  self->cost += (gint64) strlen (load->name);
  model.start = load->start;
  model.size = load->size;
  model.n_entries = self->lines_start == load->start ? self->entries->len : 0;
  is_added = add_code (self, load->index, &model, (const HwIlMapEntry *) self->entries->data);
  g_array_set_size (self->entries, 0);
  return is_added;
}

static gboolean
read_move (HwJitdump *self, const Move *move, gsize size)
{
  const HwCode *old = size >= sizeof *move
                          ? g_hash_table_lookup (self->by_index, GSIZE_TO_POINTER (move->index))
                          : NULL;

  return old != NULL &&
         add_code (self, move->index,
                   &(HwCode){ move->start, old->size, old->method, .n_entries = old->n_entries },
                   old->entries);
}

static gboolean
read_lines (HwJitdump *self, const Lines *lines, gsize size)
{
  const char *end = (const char *) lines + size, *next = lines->entries, *file = NULL;

  g_array_set_size (self->entries, 0);
  if (size < sizeof *lines)
    return FALSE;

  self->lines_start = lines->start;
  self->cost += (gint64) size;
  for (guint64 i = 0; i < lines->n_entries; i++, next += strlen (next) + 1) {
    LineEntry entry;

    if (end - next <= (gssize) sizeof entry) {
      g_array_set_size (self->entries, 0);
      return size == MAX_LINES_SIZE;
    }
    memcpy (&entry, next, sizeof entry);
    next += sizeof entry;
    /* That one byte stands for the file before. */
    if (!g_str_equal (next, "\xff"))
      file = strlen (next) < MAX_NAME ? g_string_chunk_insert_const (self->text, next) : NULL;
    if (entry.address - lines->start > G_MAXUINT32)
      continue;
    g_array_append_vals (self->entries,
                         &(HwIlMapEntry){ entry.address - lines->start, (gint32) self->lines->len },
                         1);
    g_array_append_vals (self->lines, &(Line){ file, entry.line <= G_MAXINT32 ? entry.line : 0 },
                         1);
  }
  return TRUE;
}

static gboolean
read_at (HwJitdump *self, gint64 offset, void *bytes, gsize size)
{
  return fseeko (self->file, offset, SEEK_SET) == 0 && fread (bytes, 1, size, self->file) == size;
}

static gboolean
read_body (HwJitdump *self, const Record *record)
{
  gsize size = MIN (record->size - sizeof *record,
                    record->type == RECORD_LINES ? MAX_LINES_SIZE : sizeof (Load) + MAX_NAME);
  gpointer body = g_byte_array_set_size (self->body, size + sizeof (Lines) + 1)->data;

  if (record->type > RECORD_LINES)
    return TRUE;
  if (!read_at (self, self->next + (gint64) sizeof *record, body, size))
    return FALSE;
  self->body->data[size] = '\0';

  if (record->type == RECORD_LOAD)
    return read_load (self, body, size);
  return record->type == RECORD_MOVE ? read_move (self, body, size) : read_lines (self, body, size);
}

/* Returns whether the rest of the file can be followed. */
static gboolean
read_records (HwJitdump *self, gint64 now)
{
  gint64 end = fseeko (self->file, 0, SEEK_END) == 0 ? ftello (self->file) : 0;
  Header header;
  Record record;

  if (self->next == 0) {
    if (!read_at (self, 0, &header, sizeof header))
      return TRUE;
    if (header.magic != MAGIC || header.size < sizeof header)
      return FALSE;
    self->has_other_clock = (header.flags & FLAG_OTHER_CLOCK) != 0;
    self->next = header.size;
  }

  for (; read_at (self, self->next, &record, sizeof record); self->next += record.size) {
    if (record.size < sizeof record || record.size > MAX_RECORD_SIZE || self->cost > BUDGET)
      return FALSE;
    if (self->next + record.size > end)
      break;
    if (record.type <= RECORD_MOVE)
      self->time = self->has_other_clock ? now : (gint64) MIN (record.time, (guint64) now);
    self->cost += RECORD_COST;
    self->is_damaged |= !read_body (self, &record);
  }
  return TRUE;
}

void
hw_jitdump_read (HwJitdump *self, gint64 now, gboolean is_final)
{
  gboolean is_lost = self->file != NULL && !read_records (self, now);

  self->is_damaged |= is_lost;
  if (is_lost || is_final)
    g_clear_pointer (&self->file, fclose);
}

gint64
hw_jitdump_get_time (const HwJitdump *self)
{
  return self->time;
}

gboolean
hw_jitdump_is_damaged (const HwJitdump *self)
{
  return self->is_damaged;
}

gconstpointer
hw_jitdump_find (HwJitdump *self, guint64 address, gint64 time, HwJitName *name)
{
  const HwCode *code = hw_code_map_find (self->map, address, time);
  gint32 index = code != NULL ? hw_code_get_il_range (code, address).offset : HW_NO_IL_OFFSET;
  Line line = index >= 0 ? g_array_index (self->lines, Line, index) : (Line){ NULL };

  if (code != NULL)
    *name = (HwJitName){ self->names->pdata[code->method], line.file, line.line };
  return code;
}
