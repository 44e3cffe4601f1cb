#include "config.h"

#include "engine/symbols/managed/hw-pdb.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/symbols/managed/hw-mdb.h"

#include <glib/gi18n.h>

#define CODE_VIEW_GUID 4 /* after "RSDS" */
#define CODE_VIEW_PATH 24
#define MAX_PATH_LENGTH 4096
#define MAX_LINE 0x20000000
#define SHA256_ALGORITHM "8829d00f11b84213878b770e8597ac16"
#define SHA256_SIZE 32

struct _HwPdb {
  char *path; /* the assembly's, if it is embedded */
  HwImage *image;
  HwByteReader mdb; /* empty for a PDB */
  HwMetadata metadata;
};

static gpointer
fail (const char *path, HwError code, const char *cause, GError **error)
{
  g_set_error (
      error, HW_ERROR, code,
      _ ("Cannot read source lines from “%s”. %s. Build the program again with a portable PDB."),
      path, cause);
  return NULL;
}

static gpointer
fail_damaged (const char *path, GError **error)
{
  return fail (path, HW_ERROR_DAMAGED, _ ("The debug information is damaged or cut short"), error);
}

static gpointer
fail_mismatched (const char *path, GError **error)
{
  return fail (path, HW_ERROR_FAILED, _ ("It is from another build than the assembly"), error);
}

static gboolean
check_mdb (const HwPdb *self, const HwAssembly *assembly, GError **error)
{
  HwByteReader bytes = hw_mdb_get_mvid (self->mdb);
  g_autofree char *mvid = bytes.failed ? NULL : hw_format_guid (bytes.at);

  if (mvid == NULL)
    fail_damaged (self->path, error);
  else if (strcmp (mvid, assembly->mvid) != 0)
    fail_mismatched (self->path, error);
  return g_strcmp0 (mvid, assembly->mvid) == 0;
}

/* Takes @image. */
static HwPdb *
read_pdb (const HwAssembly *assembly, const char *path, HwImage *image, GError **error)
{
  static const char windows_magic[] = "Microsoft C/C++";
  g_autoptr (HwPdb) self = g_new0 (HwPdb, 1);
  HwByteReader bytes = { image->data, image->size }, guid;
  guint32 stamp = 0;

  self->path = g_strdup (path);
  self->image = image;
  if (hw_mdb_has_magic (bytes)) {
    self->mdb = bytes;
    return check_mdb (self, assembly, error) ? g_steal_pointer (&self) : NULL;
  }
  if (hw_byte_reader_starts_with (bytes, windows_magic, strlen (windows_magic)))
    return fail (path, HW_ERROR_UNSUPPORTED, _ ("The PDB is in the older format for Windows"),
                 error);
  if (!hw_metadata_init (&self->metadata, bytes) || self->metadata.pdb.left < HW_GUID_SIZE + 4)
    return fail_damaged (path, error);

  guid =
      hw_byte_reader_slice (hw_pe_find_debug_entry (&assembly->pe, HW_PE_DEBUG_CODE_VIEW, &stamp),
                            CODE_VIEW_GUID, HW_GUID_SIZE);
  if (!hw_byte_reader_starts_with (self->metadata.pdb, guid.at, guid.left) ||
      hw_byte_reader_peek (self->metadata.pdb, HW_GUID_SIZE, 4) != stamp)
    return fail_mismatched (path, error);
  return g_steal_pointer (&self);
}

static HwImage *
inflate_embedded (HwByteReader entry)
{
  HwByteReader packed = hw_byte_reader_seek (entry, 8);

  if (!hw_byte_reader_starts_with (entry, "MPDB", 4))
    return NULL;
  return hw_image_new_inflated (packed.at, packed.left, hw_byte_reader_peek (entry, 4, 4));
}

static GPtrArray *
list_candidates (const HwAssembly *assembly, const char *path)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const char *built = hw_byte_reader_peek_text (hw_byte_reader_seek (
      hw_pe_find_debug_entry (&assembly->pe, HW_PE_DEBUG_CODE_VIEW, NULL), CODE_VIEW_PATH));
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);

  if (strrchr (name, '.') != NULL)
    *strrchr (name, '.') = '\0';
  g_ptr_array_add (paths, g_strconcat (folder, "/", name, ".pdb", NULL));
  g_ptr_array_add (paths, g_strconcat (path, ".mdb", NULL));

  if (built != NULL) {
    g_autofree char *slashed = g_strdelimit (g_strdup (built), "\\", '/');
    g_autofree char *built_name = g_path_get_basename (slashed);

    g_ptr_array_add (paths, g_build_filename (folder, built_name, NULL));
    if (g_path_is_absolute (built))
      g_ptr_array_add (paths, g_strdup (built));
  }
  return paths;
}

static HwPdb *
find_pdb (const HwAssembly *assembly, GError **error)
{
  const char *path = assembly->image->path != NULL ? assembly->image->path : assembly->name;
  HwByteReader embedded = hw_pe_find_debug_entry (&assembly->pe, HW_PE_DEBUG_EMBEDDED_PDB, NULL);
  g_autoptr (GPtrArray) candidates = NULL;
  g_autoptr (GError) first_error = NULL;
  HwImage *image;

  if (!embedded.failed) {
    image = inflate_embedded (embedded);
    return image != NULL ? read_pdb (assembly, path, image, error) : fail_damaged (path, error);
  }

  candidates = list_candidates (assembly, path);
  for (guint i = 0; i < candidates->len; i++) {
    const char *candidate = candidates->pdata[i];
    GError **kept_error = first_error == NULL ? &first_error : NULL;
    g_autoptr (GError) cause = NULL;
    HwPdb *self;

    if ((image = hw_image_open (candidate, -1, &cause)) != NULL) {
      if ((self = read_pdb (assembly, candidate, image, kept_error)) != NULL)
        return self;
    } else if (hw_host_test (candidate, G_FILE_TEST_IS_REGULAR)) {
      fail (candidate, HW_ERROR_DAMAGED, cause->message, kept_error);
    }
  }
  if (first_error == NULL)
    return fail (path, HW_ERROR_NOT_FOUND, _ ("It has no PDB"), error);
  g_propagate_error (error, g_steal_pointer (&first_error));
  return NULL;
}

HwPdb *
hw_pdb_open (const HwAssembly *assembly, GError **error)
{
  HwPdb *self;

  hw_image_guard_begin ();
  self = find_pdb (assembly, error);
  hw_image_guard_end ();
  return self;
}

void
hw_pdb_free (HwPdb *self)
{
  hw_image_free (self->image);
  g_free (self->path);
  g_free (self);
}

/* Ends a guarded read. */
static gboolean
finish_reading (const HwPdb *self, gboolean is_read, GError **error)
{
  if (hw_image_guard_end () && is_read && hw_image_is_intact (self->image))
    return TRUE;

  fail_damaged (self->path, error);
  return FALSE;
}

/* Each record holds differences from the one before, but the first line stands whole. */
static gboolean
decode_points (const HwMetadata *metadata, guint32 row, GArray *points)
{
  HwByteReader blob = hw_metadata_get_blob (metadata, row, HW_METHOD_DEBUG_POINTS);
  guint32 document = HW_TOKEN_ROW (hw_metadata_get (metadata, row, HW_METHOD_DEBUG_DOCUMENT));
  guint64 offset = 0;
  gint64 line = 0;

  if (blob.left == 0)
    return !blob.failed;
  hw_byte_reader_read_compressed (&blob); /* the signature of the local variables */
  if (document == 0)
    document = hw_byte_reader_read_compressed (&blob);

  while (blob.left > 0) {
    guint32 step = hw_byte_reader_read_compressed (&blob), n_lines;
    HwSequencePoint point = { 0 };

    if (step == 0 && points->len > 0) {
      document = hw_byte_reader_read_compressed (&blob);
      continue;
    }
    offset += step;
    n_lines = hw_byte_reader_read_compressed (&blob);
    /* The width in columns is signed or not, but only whether it is 0 matters here. */
    if (hw_byte_reader_read_compressed (&blob) != 0 || n_lines != 0) {
      line += line == 0 ? (gint64) hw_byte_reader_read_compressed (&blob)
                        : hw_byte_reader_read_compressed_signed (&blob);
      hw_byte_reader_read_compressed (&blob); /* the first column */
      if (line <= 0 || line >= MAX_LINE)
        return FALSE;
      point.line = line;
    }
    if (offset > G_MAXINT32 || document == 0 ||
        document > hw_metadata_count (metadata, HW_MD_DOCUMENT))
      return FALSE;
    point.il_offset = offset;
    point.document = document;
    g_array_append_val (points, point);
  }
  return !blob.failed;
}

GArray *
hw_pdb_read_points (const HwPdb *self, guint32 token, GError **error)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (HwSequencePoint));
  guint32 row = HW_TOKEN (HW_MD_METHOD_DEBUG_INFORMATION, HW_TOKEN_ROW (token));
  gboolean is_read = TRUE;

  hw_image_guard_begin ();
  if (self->mdb.left > 0)
    is_read = hw_mdb_decode_points (self->mdb, token, points);
  else if (HW_TOKEN_TABLE (token) == HW_MD_METHOD_DEF &&
           hw_metadata_has (&self->metadata, HW_MD_METHOD_DEBUG_INFORMATION, row))
    is_read = decode_points (&self->metadata, row, points);
  if (!finish_reading (self, is_read, error))
    return NULL;
  return g_steal_pointer (&points);
}

const HwSequencePoint *
hw_sequence_points_find (const GArray *points, guint32 il_offset)
{
  const HwSequencePoint *found = NULL;

  for (guint i = 0; i < points->len; i++) {
    const HwSequencePoint *point = &g_array_index (points, HwSequencePoint, i);

    if (found != NULL && point->il_offset > il_offset)
      break;
    if (point->line != 0)
      found = point;
  }
  return found;
}

const HwSequencePoint *
hw_sequence_points_find_first (const GArray *points)
{
  const HwSequencePoint *found = NULL;

  for (guint i = 0; i < points->len; i++) {
    const HwSequencePoint *point = &g_array_index (points, HwSequencePoint, i);

    if (point->line != 0 &&
        (found == NULL || (point->document == found->document && point->line < found->line)))
      found = point;
  }
  return found;
}

/* A path is stored as a separator and a list of parts, which documents share. */
static gboolean
decode_path (const HwMetadata *metadata, guint32 row, GString *path)
{
  HwByteReader blob = hw_metadata_get_blob (metadata, row, HW_DOCUMENT_NAME);
  char separator = (char) hw_byte_reader_read (&blob, 1);

  for (guint i = 0; blob.left > 0; i++) {
    HwByteReader part = hw_metadata_read_blob (metadata, hw_byte_reader_read_compressed (&blob));

    if (part.failed || path->len + part.left > MAX_PATH_LENGTH)
      return FALSE;
    if (i > 0 && separator != '\0')
      g_string_append_c (path, separator);
    g_string_append_len (path, (const char *) part.at, (gssize) part.left);
  }
  return !blob.failed;
}

static char *
decode_sha256 (const HwMetadata *metadata, guint32 row)
{
  HwByteReader guid = hw_metadata_get_guid (metadata, row, HW_DOCUMENT_HASH_ALGORITHM);
  HwByteReader hash = hw_metadata_get_blob (metadata, row, HW_DOCUMENT_HASH);
  g_autofree char *algorithm = guid.failed ? NULL : hw_format_guid (guid.at);

  if (g_strcmp0 (algorithm, SHA256_ALGORITHM) != 0 || hash.left != SHA256_SIZE)
    return NULL;
  return hw_format_hex (hash.at, hash.left);
}

char *
hw_pdb_get_document (const HwPdb *self, guint32 document, char **sha256, GError **error)
{
  guint32 row = HW_TOKEN (HW_MD_DOCUMENT, HW_TOKEN_ROW (document));
  g_autoptr (GString) path = g_string_new (NULL);
  g_autofree char *digest = NULL;

  hw_image_guard_begin ();
  digest = decode_sha256 (&self->metadata, row);
  if (!finish_reading (self,
                       self->mdb.left > 0 ? hw_mdb_decode_path (self->mdb, document, path)
                                          : decode_path (&self->metadata, row, path),
                       error))
    return NULL;
  if (sha256 != NULL)
    *sha256 = g_steal_pointer (&digest);
  return g_strdup (path->str);
}
