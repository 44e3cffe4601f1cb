/* The tables and heaps of ECMA-335 metadata, as in an assembly or a portable PDB.
 *
 * It points into bytes that must outlast it, and never changes, so any thread may read it. Every
 * read is checked: a row or an index that is out of range gives 0, "" or a failed cursor. */
#pragma once

#include "engine/symbols/managed/hw-byte-reader.h"

#define HW_GUID_SIZE 16
#define HW_MD_MAX_NAME_LENGTH 4096 /* compilers allow 1,023 */

/* A token is a table and a row, counted from 1. */
#define HW_TOKEN(table, row) ((guint32) (table) << 24 | (row))
#define HW_TOKEN_TABLE(token) ((token) >> 24)
#define HW_TOKEN_ROW(token) ((token) &0xffffff)

typedef enum {
  HW_MD_MODULE = 0x00,
  HW_MD_TYPE_REF = 0x01,
  HW_MD_TYPE_DEF = 0x02,
  HW_MD_FIELD_PTR = 0x03,
  HW_MD_FIELD = 0x04,
  HW_MD_METHOD_PTR = 0x05,
  HW_MD_METHOD_DEF = 0x06,
  HW_MD_PARAM_PTR = 0x07,
  HW_MD_PARAM = 0x08,
  HW_MD_INTERFACE_IMPL = 0x09,
  HW_MD_MEMBER_REF = 0x0a,
  HW_MD_CONSTANT = 0x0b,
  HW_MD_CUSTOM_ATTRIBUTE = 0x0c,
  HW_MD_FIELD_MARSHAL = 0x0d,
  HW_MD_DECL_SECURITY = 0x0e,
  HW_MD_CLASS_LAYOUT = 0x0f,
  HW_MD_FIELD_LAYOUT = 0x10,
  HW_MD_STAND_ALONE_SIG = 0x11,
  HW_MD_EVENT_MAP = 0x12,
  HW_MD_EVENT_PTR = 0x13,
  HW_MD_EVENT = 0x14,
  HW_MD_PROPERTY_MAP = 0x15,
  HW_MD_PROPERTY_PTR = 0x16,
  HW_MD_PROPERTY = 0x17,
  HW_MD_METHOD_SEMANTICS = 0x18,
  HW_MD_METHOD_IMPL = 0x19,
  HW_MD_MODULE_REF = 0x1a,
  HW_MD_TYPE_SPEC = 0x1b,
  HW_MD_IMPL_MAP = 0x1c,
  HW_MD_FIELD_RVA = 0x1d,
  HW_MD_ENC_LOG = 0x1e,
  HW_MD_ENC_MAP = 0x1f,
  HW_MD_ASSEMBLY = 0x20,
  HW_MD_ASSEMBLY_PROCESSOR = 0x21,
  HW_MD_ASSEMBLY_OS = 0x22,
  HW_MD_ASSEMBLY_REF = 0x23,
  HW_MD_ASSEMBLY_REF_PROCESSOR = 0x24,
  HW_MD_ASSEMBLY_REF_OS = 0x25,
  HW_MD_FILE = 0x26,
  HW_MD_EXPORTED_TYPE = 0x27,
  HW_MD_MANIFEST_RESOURCE = 0x28,
  HW_MD_NESTED_CLASS = 0x29,
  HW_MD_GENERIC_PARAM = 0x2a,
  HW_MD_METHOD_SPEC = 0x2b,
  HW_MD_GENERIC_PARAM_CONSTRAINT = 0x2c,
  HW_MD_DOCUMENT = 0x30,
  HW_MD_METHOD_DEBUG_INFORMATION = 0x31,
  HW_MD_N_TABLES /* later ones are never read */
} HwMetadataTable;

/* The columns that are read, by their place in their table. */
enum {
  HW_MODULE_MVID = 2,
  HW_TYPE_REF_SCOPE = 0,
  HW_TYPE_NAME = 1, /* of TypeRef and TypeDef alike */
  HW_TYPE_NAMESPACE = 2,
  HW_TYPE_DEF_METHODS = 5,
  HW_METHOD_RVA = 0,
  HW_METHOD_FLAGS = 2,
  HW_METHOD_NAME = 3,
  HW_METHOD_SIGNATURE = 4,
  HW_METHOD_PARAMS = 5,
  HW_PARAM_FLAGS = 0,
  HW_PARAM_SEQUENCE = 1,
  HW_PARAM_NAME = 2,
  HW_MEMBER_REF_PARENT = 0,
  HW_CUSTOM_ATTRIBUTE_PARENT = 0,
  HW_CUSTOM_ATTRIBUTE_TYPE = 1,
  HW_CUSTOM_ATTRIBUTE_VALUE = 2,
  HW_TYPE_SPEC_SIGNATURE = 0,
  HW_ASSEMBLY_NAME = 7,
  HW_ASSEMBLY_REF_NAME = 6,
  HW_NESTED_CLASS_INNER = 0,
  HW_NESTED_CLASS_OUTER = 1,
  HW_GENERIC_PARAM_OWNER = 2,
  HW_GENERIC_PARAM_NAME = 3,
  HW_DOCUMENT_NAME = 0,
  HW_DOCUMENT_HASH_ALGORITHM = 1,
  HW_DOCUMENT_HASH = 2,
  HW_METHOD_DEBUG_DOCUMENT = 0,
  HW_METHOD_DEBUG_POINTS = 1,
};

#define HW_MD_MAX_COLUMNS 9

typedef struct {
  HwByteReader strings;
  HwByteReader blobs;
  HwByteReader guids;
  HwByteReader pdb; /* the #Pdb stream, which starts with the PDB's id */

  /*< private >*/
  struct {
    HwByteReader rows;
    guint32 n_rows;
    guint8 row_size;
    guint8 offsets[HW_MD_MAX_COLUMNS + 1];
  } tables[HW_MD_N_TABLES];
} HwMetadata;

/* Returns FALSE if @bytes, from the metadata root on, are damaged. */
gboolean hw_metadata_init (HwMetadata *self, HwByteReader bytes);

guint32 hw_metadata_count (const HwMetadata *self, HwMetadataTable table);
/* Whether @token is a row that @table has. */
gboolean hw_metadata_has (const HwMetadata *self, HwMetadataTable table, guint32 token);

/* A column that refers to a row gives its token. */
guint32 hw_metadata_get (const HwMetadata *self, guint32 token, guint column);
const char *hw_metadata_get_string (const HwMetadata *self, guint32 token, guint column);
HwByteReader hw_metadata_get_blob (const HwMetadata *self, guint32 token, guint column);
HwByteReader hw_metadata_get_guid (const HwMetadata *self, guint32 token, guint column);
HwByteReader hw_metadata_read_blob (const HwMetadata *self, guint32 index);

/* For a @column that starts a run of rows, such as a type's methods: returns the token past it. */
guint32 hw_metadata_get_run_end (const HwMetadata *self, guint32 token, guint column);
/* Returns the row of @table whose run in @column holds @member, or 0. */
guint32 hw_metadata_find_run (const HwMetadata *self, HwMetadataTable table, guint column,
                              guint32 member);
/* Returns the first row that refers to @token, in a @table that is sorted by @column; or 0. */
guint32 hw_metadata_find (const HwMetadata *self, HwMetadataTable table, guint column,
                          guint32 token);
