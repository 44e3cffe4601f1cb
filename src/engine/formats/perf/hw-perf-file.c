#include "config.h"

#include "engine/formats/perf/hw-perf-file.h"

#include "engine/formats/hw-formats.h"
#include "engine/symbols/common/hw-image.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define PIPE_HEADER_SIZE 16
#define MAX_SECTION_SIZE (256U << 20)
#define MAX_PARTS 4096
#define BUILD_ID_FIELD_SIZE 24
#define MISC_BUILD_ID_SIZE (1U << 15)
#define UPDATE_NAME 2

enum {
  FEATURE_BUILD_ID = 2,
  FEATURE_HOSTNAME = 3,
  FEATURE_OSRELEASE = 4,
  FEATURE_ARCH = 6,
  FEATURE_EVENT_DESC = 12,
  FEATURE_DIR_FORMAT = 24,
};

typedef struct {
  guint64 offset, size;
} Section;

typedef struct {
  char magic[8];
  guint64 size;
  guint64 attr_size; /* with the Section of its ids */
  Section attrs, data, event_types;
  guint64 features[4]; /* a bit for each Section in the table after the data */
} Header;

static void
add_attr (HwPerfFile *self, HwPerfCursor attr, HwPerfCursor ids)
{
  if (hw_perf_attrs_count (&self->attrs) == HW_MAX_PERF_EVENTS)
    hw_import_fail (
        self->import,
        _ ("It declares more events than the limit of %d. Check that it is not damaged."),
        HW_MAX_PERF_EVENTS);
  else if (hw_import_count (self->import, HW_IMPORT_DETAILS, ids.left / sizeof (guint64)))
    hw_perf_attrs_add (&self->attrs, attr, ids);
}

/* The record has a process id, the build id and its size, and the path. */
static void
read_build_id (HwPerfFile *self, guint misc, HwPerfCursor *body)
{
  const guint8 *pid = hw_perf_cursor_take (body, 1, sizeof (guint32) + BUILD_ID_FIELD_SIZE);
  const guint8 *id = pid != NULL ? pid + sizeof (guint32) : NULL;
  g_autofree char *path = hw_perf_cursor_dup_text (body, body->left);
  g_autofree char *text = NULL;
  guint mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gsize size = id != NULL && (misc & MISC_BUILD_ID_SIZE) != 0 ? id[HW_PERF_BUILD_ID_SIZE]
                                                              : HW_PERF_BUILD_ID_SIZE;

  if (id == NULL || size == 0 || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
      mode == PERF_RECORD_MISC_GUEST_USER || !hw_import_count (self->import, HW_IMPORT_DETAILS, 1))
    return;
  text = hw_format_hex (id, MIN (size, HW_PERF_BUILD_ID_SIZE));
  hw_archive_add_build_id (self->archive, path, text);
}

static void
read_build_ids (HwPerfFile *self, HwPerfCursor *cursor)
{
  while (cursor->left > 0 && !cursor->failed) {
    guint misc = hw_perf_cursor_read (cursor, 6) >> 32;
    guint64 size = hw_perf_cursor_read (cursor, 2) - sizeof (struct perf_event_header);
    HwPerfCursor body = { hw_perf_cursor_take (cursor, size, 1), size };

    if (!cursor->failed)
      read_build_id (self, misc, &body);
    cursor->failed |= body.failed;
  }
}

static char *
read_string (HwPerfCursor *cursor)
{
  return hw_perf_cursor_dup_text (cursor, hw_perf_cursor_read (cursor, 4));
}

/* They are in the order in which they were declared. */
static void
read_event_names (HwPerfFile *self, HwPerfCursor *cursor)
{
  guint64 n_events = hw_perf_cursor_read (cursor, 4);
  guint64 attr_size = hw_perf_cursor_read (cursor, 4);

  for (guint i = 0; i < MIN (n_events, hw_perf_attrs_count (&self->attrs)) && !cursor->failed;
       i++) {
    guint64 n_ids;

    hw_perf_cursor_take (cursor, attr_size, 1);
    n_ids = hw_perf_cursor_read (cursor, 4);
    hw_perf_attr_rename (self->attrs.attrs->pdata[i], read_string (cursor));
    hw_perf_cursor_take (cursor, n_ids, sizeof (guint64));
  }
}

static void
read_feature (HwPerfFile *self, guint64 feature, HwPerfCursor *cursor)
{
  g_autofree char *text = NULL;

  if (feature == FEATURE_BUILD_ID) {
    read_build_ids (self, cursor);
  } else if (feature == FEATURE_EVENT_DESC) {
    read_event_names (self, cursor);
  } else if (feature == FEATURE_HOSTNAME) {
    hw_archive_set_host (self->archive, text = read_string (cursor));
  } else if (feature == FEATURE_OSRELEASE) {
    hw_archive_set_release (self->archive, text = read_string (cursor));
  } else if (feature == FEATURE_ARCH) {
    g_free (self->machine);
    self->machine = read_string (cursor);
  }
}

static void
read_attr_record (HwPerfFile *self, HwPerfCursor *body)
{
  HwPerfCursor head = *body;
  guint64 size = hw_perf_cursor_read (&head, 8) >> 32;
  HwPerfCursor attr = { hw_perf_cursor_take (body, size, 1), size };

  body->failed |= size < PERF_ATTR_SIZE_VER0;
  if (!body->failed)
    add_attr (self, attr, *body);
}

static void
read_event_update (HwPerfFile *self, HwPerfCursor *body)
{
  guint64 type = hw_perf_cursor_read (body, 8);
  const HwPerfCounter *counter =
      hw_perf_attrs_find_counter (&self->attrs, hw_perf_cursor_read (body, 8));

  if (type == UPDATE_NAME && counter != NULL)
    hw_perf_attr_rename (counter->attr, hw_perf_cursor_dup_text (body, body->left));
}

gboolean
hw_perf_file_read_record (HwPerfFile *self, const struct perf_event_header *record)
{
  HwPerfCursor body = { (const guint8 *) (record + 1), record->size - sizeof *record };

  if (record->type == HW_PERF_RECORD_ATTR)
    read_attr_record (self, &body);
  else if (record->type == HW_PERF_RECORD_BUILD_ID)
    read_build_id (self, record->misc, &body);
  else if (record->type == HW_PERF_RECORD_EVENT_UPDATE)
    read_event_update (self, &body);
  else if (record->type == HW_PERF_RECORD_FEATURE)
    read_feature (self, hw_perf_cursor_read (&body, 8), &body);
  return !body.failed;
}

/* The file that was opened, in which one can seek. */
typedef struct {
  HwPerfFile *file;
  GInputStream *stream;
  guint64 size;
} Source;

static gboolean
holds (const Source *self, Section section)
{
  return section.offset <= self->size && section.size <= self->size - section.offset;
}

static gboolean
seek (const Source *self, guint64 offset)
{
  return offset <= self->size &&
         g_seekable_seek (G_SEEKABLE (self->stream), (goffset) offset, G_SEEK_SET, NULL, NULL);
}

/* Returns its new bytes, or NULL after failing the import. */
static gpointer
load (const Source *self, Section section)
{
  g_autofree guint8 *bytes = NULL;
  gsize got = 0;

  if (holds (self, section) && section.size <= MAX_SECTION_SIZE && seek (self, section.offset)) {
    bytes = g_malloc (section.size + 1);
    if (g_input_stream_read_all (self->stream, bytes, section.size, &got, NULL, NULL) &&
        got == section.size)
      return g_steal_pointer (&bytes);
  }
  hw_perf_fail_damaged (self->file->import,
                        (HwPerfOrigin){ NULL, MIN (section.offset, self->size) });
  return NULL;
}

static void
load_attrs (const Source *self, const Header *header)
{
  g_autofree guint8 *table = load (self, header->attrs);
  HwPerfCursor cursor = { table, table != NULL ? header->attrs.size : 0 };
  guint64 attr_size = header->attr_size - sizeof (Section);

  while (cursor.left >= header->attr_size && !hw_import_has_failed (self->file->import)) {
    HwPerfCursor attr = { hw_perf_cursor_take (&cursor, attr_size, 1), attr_size };
    guint64 offset = hw_perf_cursor_read (&cursor, 8), size = hw_perf_cursor_read (&cursor, 8);
    g_autofree guint8 *ids = load (self, (Section){ offset, size });

    if (ids != NULL)
      add_attr (self->file, attr, (HwPerfCursor){ ids, size });
  }
}

static void
load_features (const Source *self, const Header *header)
{
  static const guint8 wanted[] = { FEATURE_BUILD_ID, FEATURE_HOSTNAME, FEATURE_OSRELEASE,
                                   FEATURE_ARCH, FEATURE_EVENT_DESC };

  for (gsize i = 0; i < G_N_ELEMENTS (wanted); i++) {
    guint64 bit = G_GUINT64_CONSTANT (1) << wanted[i];
    Section entry = { header->data.offset + header->data.size +
                          __builtin_popcountll (header->features[0] & (bit - 1)) * sizeof entry,
                      sizeof entry };
    g_autofree Section *section = NULL;
    g_autofree guint8 *bytes = NULL;
    HwPerfCursor cursor;

    if ((header->features[0] & bit) == 0)
      continue;
    if (!holds (self, entry) || (section = load (self, entry)) == NULL || !holds (self, *section)) {
      hw_perf_warn_cut_short (self->file->import, (HwPerfOrigin){ NULL, self->size });
      return;
    }
    if (section->size == 0 || (bytes = load (self, *section)) == NULL)
      continue;

    cursor = (HwPerfCursor){ bytes, section->size };
    read_feature (self->file, wanted[i], &cursor);
    if (cursor.failed)
      hw_perf_fail_damaged (self->file->import,
                            (HwPerfOrigin){ NULL, section->offset + section->size - cursor.left });
  }
}

static void
add_part (HwPerfFile *self, GInputStream *stream, HwPerfOrigin start, guint64 size)
{
  g_ptr_array_add (self->parts, hw_perf_part_new (self->import, stream, start, size,
                                                  hw_input_get_cancellable (self->input)));
}

/* Returns a new stream, or NULL after failing the import. */
static GInputStream *
open_stream (HwPerfFile *self, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) error = NULL;
  GFileInputStream *stream = g_file_read (file, NULL, &error);

  if (stream == NULL)
    hw_import_fail (self->import, "%s", error->message);
  return G_INPUT_STREAM (stream);
}

/* They are called data.0, data.1 and so on. */
static void
add_folder_parts (HwPerfFile *self, const char *path)
{
  for (guint i = 0; !hw_import_has_failed (self->import); i++) {
    g_autofree char *part = g_strdup_printf ("%s.%u", path, i);
    g_autofree char *name = g_filename_display_basename (part);
    g_autoptr (GInputStream) stream = NULL;
    struct stat status;

    if (stat (part, &status) != 0 || !S_ISREG (status.st_mode))
      return;
    if (i == MAX_PARTS)
      hw_import_fail (
          self->import,
          _ ("Its folder has more files than the limit of %d. Check that it is not damaged."),
          MAX_PARTS);
    else if (status.st_size > 0 && (stream = open_stream (self, part)) != NULL)
      add_part (self, stream, (HwPerfOrigin){ name, 0 }, HW_PERF_SIZE_UNKNOWN);
    self->size += status.st_size;
  }
}

static void
read_header (const Source *self)
{
  HwPerfFile *file = self->file;
  g_autofree Header *header = load (self, (Section){ 0, sizeof *header });
  const char *path = hw_input_get_path (file->input);

  if (header == NULL)
    return;
  if (header->size < sizeof *header || header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof (Section) ||
      header->data.offset > self->size) {
    hw_perf_fail_damaged (file->import, (HwPerfOrigin){ NULL, offsetof (Header, size) });
    return;
  }

  load_attrs (self, header);
  /* perf writes the size, and all that follows the records, only when it ends. */
  if (header->data.size == 0)
    hw_perf_warn_cut_short (file->import, (HwPerfOrigin){ NULL, self->size });
  else if (holds (self, header->data))
    load_features (self, header);

  file->size = self->size;
  if (seek (self, header->data.offset))
    add_part (file, self->stream, (HwPerfOrigin){ NULL, header->data.offset },
              header->data.size != 0 ? header->data.size : HW_PERF_SIZE_UNKNOWN);
  if (path != NULL && (header->features[0] & 1U << FEATURE_DIR_FORMAT) != 0)
    add_folder_parts (file, path);
}

/* Returns a new stream of a copy that has no name, so that nothing is left behind. */
static GInputStream *
copy_input (HwPerfFile *self)
{
  g_autoptr (GFileIOStream) copy = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = g_file_new_tmp ("hotwick-XXXXXX", &copy, &error);
  GInputStream *stream = NULL;

  if (file != NULL) {
    stream = G_INPUT_STREAM (g_file_read (file, NULL, &error));
    g_file_delete (file, NULL, NULL);
  }
  if (stream != NULL &&
      g_output_stream_splice (g_io_stream_get_output_stream (G_IO_STREAM (copy)),
                              G_INPUT_STREAM (self->input), G_OUTPUT_STREAM_SPLICE_NONE,
                              hw_input_get_cancellable (self->input), &error) < 0)
    g_clear_object (&stream);
  if (stream == NULL)
    hw_import_fail (self->import,
                    _ ("It could not be copied to a temporary file: %s. Open it as a plain file."),
                    error->message);
  return stream;
}

static void
open_seekable (HwPerfFile *self)
{
  const char *path = hw_input_get_path (self->input);
  g_autoptr (GInputStream) stream = path != NULL ? open_stream (self, path) : copy_input (self);

  if (stream != NULL && g_seekable_seek (G_SEEKABLE (stream), 0, G_SEEK_END, NULL, NULL))
    read_header (&(Source){ self, stream, g_seekable_tell (G_SEEKABLE (stream)) });
}

void
hw_perf_file_open (HwPerfFile *self, HwImport *import, HwInput *input)
{
  gsize length;
  const char *head = hw_input_peek (input, PIPE_HEADER_SIZE, &length);
  HwPerfCursor cursor = { (const guint8 *) head, length };
  struct stat status;

  *self = (HwPerfFile){
    .import = import,
    .input = input,
    .archive = hw_input_stat (input, &status)
                   ? hw_archive_new (status.st_uid, hw_stat_get_mtime_ns (&status))
                   : hw_archive_new (geteuid (), g_get_real_time () * 1000),
    .parts = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_perf_part_free),
  };

  hw_perf_cursor_read (&cursor, 8);
  if (!g_str_has_prefix (head, "PERFILE2")) {
    hw_import_fail (
        import,
        _ ("It is a perf.data from a big-endian machine. Open the output of “perf script” instead."));
  } else if (hw_perf_cursor_read (&cursor, 8) == PIPE_HEADER_SIZE) {
    hw_input_skip (input, PIPE_HEADER_SIZE);
    add_part (self, G_INPUT_STREAM (input), (HwPerfOrigin){ NULL, PIPE_HEADER_SIZE },
              HW_PERF_SIZE_UNKNOWN);
  } else {
    open_seekable (self);
  }
}

void
hw_perf_file_clear (HwPerfFile *self)
{
  g_ptr_array_unref (self->parts);
  hw_perf_attrs_clear (&self->attrs);
  hw_archive_free (self->archive);
  g_free (self->machine);
}
