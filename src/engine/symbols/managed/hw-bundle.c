#include "config.h"

#include "engine/symbols/managed/hw-bundle.h"

#define MAX_FILES 65536
#define MAX_FILE_SIZE (1 << 30)
#define MAX_TEXT_SIZE_BYTES 2

#define FIRST_VERSION 2 /* .NET 5, the first to run assemblies without unpacking them */
#define COMPRESSING_VERSION 6
/* The places of two JSON files, which have entries too, and flags. */
#define HEADER_TAIL_SIZE 40

/* The offset of the bundle's header comes just before this. It is 0 in a plain host. */
static const guint8 mark[] = {
  0x8b, 0x12, 0x02, 0xb9, 0x6a, 0x61, 0x20, 0x38, 0x72, 0x7b, 0x93, 0x02, 0x14, 0xd7, 0xa0, 0x32,
  0x13, 0xf5, 0xb9, 0xe6, 0xef, 0xae, 0x33, 0x18, 0xee, 0x3b, 0x2d, 0xce, 0x24, 0xb3, 0x6a, 0xae,
};

static guint64
read_long (HwByteReader *reader)
{
  guint64 low = hw_byte_reader_read (reader, 4);

  return (guint64) hw_byte_reader_read (reader, 4) << 32 | low;
}

/* The size comes first, seven bits to a byte. */
static HwByteReader
read_text (HwByteReader *reader)
{
  guint32 size = 0;

  for (guint i = 0; i < MAX_TEXT_SIZE_BYTES; i++) {
    guint32 byte = hw_byte_reader_read (reader, 1);

    size |= (byte & 0x7f) << 7 * i;
    if (byte < 0x80)
      return hw_byte_reader_take (reader, size);
  }
  return *reader = HW_BYTE_READER_FAILED;
}

/* Returns a reader at the offset that goes with the mark. */
static HwByteReader
find_mark (HwByteReader data)
{
  HwByteReader rest = hw_byte_reader_seek (data, sizeof (guint64));
  const guint8 *found = rest.left > 0 ? memmem (rest.at, rest.left, mark, sizeof mark) : NULL;

  return found != NULL ? hw_byte_reader_seek (data, found - rest.at) : HW_BYTE_READER_FAILED;
}

gboolean
hw_bundle_has_mark (HwByteReader data)
{
  return !find_mark (data).failed;
}

gboolean
hw_bundle_init (HwBundle *self, HwByteReader program)
{
  HwByteReader at_mark = find_mark (program);
  guint64 offset = read_long (&at_mark);
  HwByteReader header = hw_byte_reader_seek (program, offset);

  self->program = program;
  self->version = hw_byte_reader_read (&header, 4);
  hw_byte_reader_take (&header, 4); /* the minor version */
  self->n_left = hw_byte_reader_read (&header, 4);
  read_text (&header); /* the bundle's id */
  self->entries = hw_byte_reader_seek (header, HEADER_TAIL_SIZE);
  return offset != 0 && !self->entries.failed && self->version >= FIRST_VERSION &&
         self->n_left <= MAX_FILES;
}

gboolean
hw_bundle_next (HwBundle *self, HwBundleEntry *entry)
{
  guint64 offset, compressed_size = 0;

  if (self->n_left == 0)
    return FALSE;

  self->n_left--;
  offset = read_long (&self->entries);
  entry->size = read_long (&self->entries);
  if (self->version >= COMPRESSING_VERSION)
    compressed_size = read_long (&self->entries);
  entry->type = hw_byte_reader_read (&self->entries, 1);
  entry->path = read_text (&self->entries);
  entry->is_compressed = compressed_size != 0;
  entry->stored = hw_byte_reader_slice (self->program, offset,
                                        entry->is_compressed ? compressed_size : entry->size);
  return !self->entries.failed;
}

gboolean
hw_bundle_entry_has_name (const HwBundleEntry *self, const char *name)
{
  gsize length = strlen (name);
  gsize start = self->path.left - length;

  return hw_byte_reader_starts_with (hw_byte_reader_seek (self->path, start), name, length) &&
         (start == 0 || self->path.at[start - 1] == '/');
}

HwImage *
hw_bundle_entry_extract (const HwBundleEntry *self)
{
  if (self->stored.left == 0 || self->size > MAX_FILE_SIZE)
    return NULL;
  if (self->is_compressed)
    return hw_image_new_inflated (self->stored.at, self->stored.left, self->size);
  return hw_image_new_take (g_memdup2 (self->stored.at, self->size), self->size);
}

HwImage *
hw_bundle_open_program (const char *path)
{
  g_autofree char *program = g_path_get_dirname (path);

  return hw_image_open (program, -1, NULL);
}
