#include "engine/symbols/managed/hw-metadata.h"

#define MAX_ROWS 0xfffffe
#define N_TABLE_BITS 64
#define WIDE_STRINGS 0x01
#define WIDE_GUIDS 0x02
#define WIDE_BLOBS 0x04
#define EXTRA_DATA 0x40
#define NO_TABLE HW_MD_N_TABLES

/* What a column holds. Below these, a table's number means a row of that table. */
enum {
  END = 0, /* no column refers to the Module table alone */
  U16 = 0x40,
  U32,
  STRING,
  GUID,
  BLOB,
  TYPE_DEF_OR_REF,
  HAS_CONSTANT,
  HAS_CUSTOM_ATTRIBUTE,
  HAS_FIELD_MARSHAL,
  HAS_DECL_SECURITY,
  MEMBER_REF_PARENT,
  HAS_SEMANTICS,
  METHOD_DEF_OR_REF,
  MEMBER_FORWARDED,
  IMPLEMENTATION,
  CUSTOM_ATTRIBUTE_TYPE,
  RESOLUTION_SCOPE,
  TYPE_OR_METHOD_DEF,
  FIRST_CODED = TYPE_DEF_OR_REF
};

/* A row of one of several tables, with the choice in its lowest bits (ECMA-335 II.24.2.6). */
typedef struct {
  guint8 n_bits;
  guint8 n_tables;
  guint8 tables[22];
} Coding;

/* clang-format off */
#define CODING(kind, n_bits, ...) \
  [(kind) - FIRST_CODED] = { n_bits, sizeof ((guint8[]){ __VA_ARGS__ }), { __VA_ARGS__ } }

static const Coding codings[] = {
  CODING (TYPE_DEF_OR_REF, 2, HW_MD_TYPE_DEF, HW_MD_TYPE_REF, HW_MD_TYPE_SPEC),
  CODING (HAS_CONSTANT, 2, HW_MD_FIELD, HW_MD_PARAM, HW_MD_PROPERTY),
  CODING (HAS_CUSTOM_ATTRIBUTE, 5, HW_MD_METHOD_DEF, HW_MD_FIELD, HW_MD_TYPE_REF, HW_MD_TYPE_DEF,
          HW_MD_PARAM, HW_MD_INTERFACE_IMPL, HW_MD_MEMBER_REF, HW_MD_MODULE, HW_MD_DECL_SECURITY,
          HW_MD_PROPERTY, HW_MD_EVENT, HW_MD_STAND_ALONE_SIG, HW_MD_MODULE_REF, HW_MD_TYPE_SPEC,
          HW_MD_ASSEMBLY, HW_MD_ASSEMBLY_REF, HW_MD_FILE, HW_MD_EXPORTED_TYPE,
          HW_MD_MANIFEST_RESOURCE, HW_MD_GENERIC_PARAM, HW_MD_GENERIC_PARAM_CONSTRAINT,
          HW_MD_METHOD_SPEC),
  CODING (HAS_FIELD_MARSHAL, 1, HW_MD_FIELD, HW_MD_PARAM),
  CODING (HAS_DECL_SECURITY, 2, HW_MD_TYPE_DEF, HW_MD_METHOD_DEF, HW_MD_ASSEMBLY),
  CODING (MEMBER_REF_PARENT, 3, HW_MD_TYPE_DEF, HW_MD_TYPE_REF, HW_MD_MODULE_REF, HW_MD_METHOD_DEF,
          HW_MD_TYPE_SPEC),
  CODING (HAS_SEMANTICS, 1, HW_MD_EVENT, HW_MD_PROPERTY),
  CODING (METHOD_DEF_OR_REF, 1, HW_MD_METHOD_DEF, HW_MD_MEMBER_REF),
  CODING (MEMBER_FORWARDED, 1, HW_MD_FIELD, HW_MD_METHOD_DEF),
  CODING (IMPLEMENTATION, 2, HW_MD_FILE, HW_MD_ASSEMBLY_REF, HW_MD_EXPORTED_TYPE),
  CODING (CUSTOM_ATTRIBUTE_TYPE, 3, NO_TABLE, NO_TABLE, HW_MD_METHOD_DEF, HW_MD_MEMBER_REF),
  CODING (RESOLUTION_SCOPE, 2, HW_MD_MODULE, HW_MD_MODULE_REF, HW_MD_ASSEMBLY_REF, HW_MD_TYPE_REF),
  CODING (TYPE_OR_METHOD_DEF, 1, HW_MD_TYPE_DEF, HW_MD_METHOD_DEF),
};
/* clang-format on */

/* ECMA-335 II.22. A table is found only by the sizes of all those before it. */
static const guint8 columns[HW_MD_N_TABLES][HW_MD_MAX_COLUMNS + 1] = {
  [HW_MD_MODULE] = { U16, STRING, GUID, GUID, GUID },
  [HW_MD_TYPE_REF] = { RESOLUTION_SCOPE, STRING, STRING },
  [HW_MD_TYPE_DEF] = { U32, STRING, STRING, TYPE_DEF_OR_REF, HW_MD_FIELD, HW_MD_METHOD_DEF },
  [HW_MD_FIELD_PTR] = { HW_MD_FIELD },
  [HW_MD_FIELD] = { U16, STRING, BLOB },
  [HW_MD_METHOD_PTR] = { HW_MD_METHOD_DEF },
  [HW_MD_METHOD_DEF] = { U32, U16, U16, STRING, BLOB, HW_MD_PARAM },
  [HW_MD_PARAM_PTR] = { HW_MD_PARAM },
  [HW_MD_PARAM] = { U16, U16, STRING },
  [HW_MD_INTERFACE_IMPL] = { HW_MD_TYPE_DEF, TYPE_DEF_OR_REF },
  [HW_MD_MEMBER_REF] = { MEMBER_REF_PARENT, STRING, BLOB },
  [HW_MD_CONSTANT] = { U16, HAS_CONSTANT, BLOB },
  [HW_MD_CUSTOM_ATTRIBUTE] = { HAS_CUSTOM_ATTRIBUTE, CUSTOM_ATTRIBUTE_TYPE, BLOB },
  [HW_MD_FIELD_MARSHAL] = { HAS_FIELD_MARSHAL, BLOB },
  [HW_MD_DECL_SECURITY] = { U16, HAS_DECL_SECURITY, BLOB },
  [HW_MD_CLASS_LAYOUT] = { U16, U32, HW_MD_TYPE_DEF },
  [HW_MD_FIELD_LAYOUT] = { U32, HW_MD_FIELD },
  [HW_MD_STAND_ALONE_SIG] = { BLOB },
  [HW_MD_EVENT_MAP] = { HW_MD_TYPE_DEF, HW_MD_EVENT },
  [HW_MD_EVENT_PTR] = { HW_MD_EVENT },
  [HW_MD_EVENT] = { U16, STRING, TYPE_DEF_OR_REF },
  [HW_MD_PROPERTY_MAP] = { HW_MD_TYPE_DEF, HW_MD_PROPERTY },
  [HW_MD_PROPERTY_PTR] = { HW_MD_PROPERTY },
  [HW_MD_PROPERTY] = { U16, STRING, BLOB },
  [HW_MD_METHOD_SEMANTICS] = { U16, HW_MD_METHOD_DEF, HAS_SEMANTICS },
  [HW_MD_METHOD_IMPL] = { HW_MD_TYPE_DEF, METHOD_DEF_OR_REF, METHOD_DEF_OR_REF },
  [HW_MD_MODULE_REF] = { STRING },
  [HW_MD_TYPE_SPEC] = { BLOB },
  [HW_MD_IMPL_MAP] = { U16, MEMBER_FORWARDED, STRING, HW_MD_MODULE_REF },
  [HW_MD_FIELD_RVA] = { U32, HW_MD_FIELD },
  [HW_MD_ENC_LOG] = { U32, U32 },
  [HW_MD_ENC_MAP] = { U32 },
  [HW_MD_ASSEMBLY] = { U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING },
  [HW_MD_ASSEMBLY_PROCESSOR] = { U32 },
  [HW_MD_ASSEMBLY_OS] = { U32, U32, U32 },
  [HW_MD_ASSEMBLY_REF] = { U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB },
  [HW_MD_ASSEMBLY_REF_PROCESSOR] = { U32, HW_MD_ASSEMBLY_REF },
  [HW_MD_ASSEMBLY_REF_OS] = { U32, U32, U32, HW_MD_ASSEMBLY_REF },
  [HW_MD_FILE] = { U32, STRING, BLOB },
  [HW_MD_EXPORTED_TYPE] = { U32, U32, STRING, STRING, IMPLEMENTATION },
  [HW_MD_MANIFEST_RESOURCE] = { U32, U32, STRING, IMPLEMENTATION },
  [HW_MD_NESTED_CLASS] = { HW_MD_TYPE_DEF, HW_MD_TYPE_DEF },
  [HW_MD_GENERIC_PARAM] = { U16, U16, TYPE_OR_METHOD_DEF, STRING },
  [HW_MD_METHOD_SPEC] = { METHOD_DEF_OR_REF, BLOB },
  [HW_MD_GENERIC_PARAM_CONSTRAINT] = { HW_MD_GENERIC_PARAM, TYPE_DEF_OR_REF },
  [HW_MD_DOCUMENT] = { BLOB, GUID, BLOB, GUID },
  [HW_MD_METHOD_DEBUG_INFORMATION] = { HW_MD_DOCUMENT, BLOB },
};

guint32
hw_metadata_count (const HwMetadata *self, HwMetadataTable table)
{
  return table < HW_MD_N_TABLES ? self->tables[table].n_rows : 0;
}

static gboolean
is_wide (const HwMetadata *self, guint kind, guint heap_flags)
{
  const Coding *coding;

  switch (kind) {
  case U16:
  case U32:
    return kind == U32;
  case STRING:
    return (heap_flags & WIDE_STRINGS) != 0;
  case GUID:
    return (heap_flags & WIDE_GUIDS) != 0;
  case BLOB:
    return (heap_flags & WIDE_BLOBS) != 0;
  default:
    break;
  }
  if (kind < FIRST_CODED)
    return hw_metadata_count (self, kind) > G_MAXUINT16;

  coding = &codings[kind - FIRST_CODED];
  for (guint i = 0; i < coding->n_tables; i++) {
    if (hw_metadata_count (self, coding->tables[i]) > (guint32) G_MAXUINT16 >> coding->n_bits)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_tables (HwMetadata *self, HwByteReader stream)
{
  HwByteReader header = hw_byte_reader_take (&stream, 24);
  guint heap_flags = hw_byte_reader_peek (header, 6, 1);
  guint64 present =
      hw_byte_reader_peek (header, 8, 4) | (guint64) hw_byte_reader_peek (header, 12, 4) << 32;

  for (guint table = 0; table < N_TABLE_BITS; table++) {
    guint32 n_rows = (present >> table & 1) != 0 ? hw_byte_reader_read (&stream, 4) : 0;

    if (table >= HW_MD_N_TABLES)
      continue;
    if (n_rows > MAX_ROWS || (n_rows > 0 && columns[table][0] == END))
      return FALSE;
    self->tables[table].n_rows = n_rows;
  }
  if ((heap_flags & EXTRA_DATA) != 0)
    hw_byte_reader_take (&stream, 4);

  for (guint table = 0; table < HW_MD_N_TABLES; table++) {
    guint size = 0;

    for (guint column = 0; columns[table][column] != END; column++) {
      size += is_wide (self, columns[table][column], heap_flags) ? 4 : 2;
      self->tables[table].offsets[column + 1] = size;
    }
    self->tables[table].row_size = size;
    self->tables[table].rows =
        hw_byte_reader_take (&stream, (guint64) size * self->tables[table].n_rows);
  }
  return !stream.failed;
}

gboolean
hw_metadata_init (HwMetadata *self, HwByteReader bytes)
{
  HwByteReader header = hw_byte_reader_seek (bytes, 12), tables = HW_BYTE_READER_FAILED;
  guint n_streams;

  *self = (HwMetadata){ 0 };
  if (!hw_byte_reader_starts_with (bytes, "BSJB", 4))
    return FALSE;
  hw_byte_reader_take (&header, hw_byte_reader_read (&header, 4)); /* the version's text */
  n_streams = hw_byte_reader_read (&header, 4) >> 16;

  for (guint i = 0; i < n_streams; i++) {
    guint32 offset = hw_byte_reader_read (&header, 4);
    HwByteReader stream = hw_byte_reader_slice (bytes, offset, hw_byte_reader_read (&header, 4));
    const char *name = hw_byte_reader_peek_text (header);

    if (name == NULL || stream.failed)
      return FALSE;
    hw_byte_reader_take (&header, (strlen (name) + 4) & ~(gsize) 3);

    if (strcmp (name, "#~") == 0 || strcmp (name, "#-") == 0)
      tables = stream;
    else if (strcmp (name, "#Strings") == 0)
      self->strings = stream;
    else if (strcmp (name, "#Blob") == 0)
      self->blobs = stream;
    else if (strcmp (name, "#GUID") == 0)
      self->guids = stream;
    else if (strcmp (name, "#Pdb") == 0)
      self->pdb = stream;
  }
  return read_tables (self, tables);
}

gboolean
hw_metadata_has (const HwMetadata *self, HwMetadataTable table, guint32 token)
{
  return HW_TOKEN_TABLE (token) == table && HW_TOKEN_ROW (token) > 0 &&
         HW_TOKEN_ROW (token) <= hw_metadata_count (self, table);
}

static guint32
get_raw (const HwMetadata *self, guint table, guint32 row, guint column)
{
  const guint8 *offsets = self->tables[table].offsets;

  return hw_byte_reader_peek (self->tables[table].rows,
                              (guint64) (row - 1) * self->tables[table].row_size + offsets[column],
                              offsets[column + 1] - offsets[column]);
}

guint32
hw_metadata_get (const HwMetadata *self, guint32 token, guint column)
{
  guint table = HW_TOKEN_TABLE (token), kind, choice;
  const Coding *coding;
  guint32 value;

  if (!hw_metadata_has (self, table, token) || (kind = columns[table][column]) == END)
    return 0;
  value = get_raw (self, table, HW_TOKEN_ROW (token), column);
  if (kind < U16)
    return HW_TOKEN (kind, HW_TOKEN_ROW (value));
  if (kind < FIRST_CODED)
    return value;

  coding = &codings[kind - FIRST_CODED];
  choice = value & ((1U << coding->n_bits) - 1);
  if (choice >= coding->n_tables)
    return 0;
  return HW_TOKEN (coding->tables[choice], HW_TOKEN_ROW (value >> coding->n_bits));
}

const char *
hw_metadata_get_string (const HwMetadata *self, guint32 token, guint column)
{
  HwByteReader rest = hw_byte_reader_seek (self->strings, hw_metadata_get (self, token, column));
  const char *text;

  rest.left = MIN (rest.left, HW_MD_MAX_NAME_LENGTH + 1);
  text = hw_byte_reader_peek_text (rest);
  return text != NULL ? text : "";
}

HwByteReader
hw_metadata_read_blob (const HwMetadata *self, guint32 index)
{
  HwByteReader heap = hw_byte_reader_seek (self->blobs, index);

  return hw_byte_reader_take (&heap, hw_byte_reader_read_compressed (&heap));
}

HwByteReader
hw_metadata_get_blob (const HwMetadata *self, guint32 token, guint column)
{
  return hw_metadata_read_blob (self, hw_metadata_get (self, token, column));
}

HwByteReader
hw_metadata_get_guid (const HwMetadata *self, guint32 token, guint column)
{
  guint64 index = hw_metadata_get (self, token, column);

  if (index == 0)
    return HW_BYTE_READER_FAILED;
  return hw_byte_reader_slice (self->guids, (index - 1) * HW_GUID_SIZE, HW_GUID_SIZE);
}

guint32
hw_metadata_get_run_end (const HwMetadata *self, guint32 token, guint column)
{
  guint members = HW_TOKEN_TABLE (hw_metadata_get (self, token, column));
  guint32 limit = HW_TOKEN (members, hw_metadata_count (self, members) + 1);
  guint32 next = hw_metadata_get (self, token + 1, column);

  return next != 0 ? MIN (next, limit) : limit;
}

/* Returns how many rows have less than @value in @column, as stored. */
static guint32
count_below (const HwMetadata *self, guint table, guint column, guint32 value)
{
  guint32 low = 0, high = self->tables[table].n_rows;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (get_raw (self, table, middle + 1, column) < value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint32
hw_metadata_find_run (const HwMetadata *self, HwMetadataTable table, guint column, guint32 member)
{
  guint32 row = count_below (self, table, column, HW_TOKEN_ROW (member) + 1);

  return row > 0 ? HW_TOKEN (table, row) : 0;
}

guint32
hw_metadata_find (const HwMetadata *self, HwMetadataTable table, guint column, guint32 token)
{
  guint32 value = HW_TOKEN_ROW (token), found;
  guint kind = columns[table][column];

  if (kind >= FIRST_CODED) {
    const Coding *coding = &codings[kind - FIRST_CODED];
    guint choice = 0;

    while (choice < coding->n_tables && coding->tables[choice] != HW_TOKEN_TABLE (token))
      choice++;
    value = value << coding->n_bits | choice;
  }
  found = HW_TOKEN (table, count_below (self, table, column, value) + 1);
  return token != 0 && hw_metadata_get (self, found, column) == token ? found : 0;
}
