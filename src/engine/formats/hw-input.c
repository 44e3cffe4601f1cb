#include "config.h"

#include "engine/formats/hw-input.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-decoding.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <string.h>

#define BLOCK_SIZE (256U << 10)
#define MAX_HELD_SIZE (256U << 20)
#define MAX_DECODINGS 4
/* Past its first 64 MiB, a file may unpack to this many times what has been read of it. */
#define MAX_RATIO 512
#define FREE_SIZE ((goffset) 64 << 20)
#define UTF8_MARK "\xef\xbb\xbf"

/* An input reads either a stream, or another input through a decoding. */
struct _HwInput {
  GInputStream parent_instance;

  GInputStream *stream;
  char *path;
  goffset size;
  HwProgress progress;
  gpointer progress_data;
  GCancellable *cancellable;

  HwInput *coded;
  HwDecoding *decoding;

  char *buffer;
  gsize capacity, start, end;
  goffset n_read;
  gboolean ended, cut_short;
  GError *error;

  char line_end;
  guint64 line_number;
};

G_DEFINE_FINAL_TYPE (HwInput, hw_input, G_TYPE_INPUT_STREAM)

static gsize
read_stream (HwInput *self, char *out, gsize room)
{
  gssize got = g_input_stream_read (self->stream, out, room, self->cancellable, &self->error);

  if (got > 0 && self->progress != NULL) {
    double done = (double) (self->n_read + got);

    self->progress (self->size > 0 ? MIN (done / (double) self->size, 1) : HW_PROGRESS_UNKNOWN,
                    self->progress_data);
  }
  return MAX (got, 0);
}

static gsize
read_decoded (HwInput *self, char *out, gsize room) // NOLINT(misc-no-recursion): MAX_DECODINGS deep
{
  HwDecodingStep step = { .out = out, .out_left = room };

  while (step.out_left == room) {
    gsize length;

    step.in = hw_input_peek (self->coded, HW_DECODING_HEAD_SIZE, &length);
    step.in_left = length;
    if (!hw_decoding_run (self->decoding, &step)) {
      g_autofree char *place =
          g_strdup_printf ("%" G_GOFFSET_FORMAT,
                           hw_input_get_offset (self->coded) + (goffset) (length - step.in_left));

      g_set_error (&self->error, HW_ERROR, HW_ERROR_DAMAGED,
                   _ ("Its compressed data is damaged near offset %s. Get a new copy of it."),
                   place);
      return 0;
    }
    hw_input_skip (self->coded, length - step.in_left);

    if (step.in_left == length && step.out_left == room) {
      self->cut_short = self->coded->cut_short || !hw_decoding_is_at_rest (self->decoding);
      hw_input_check (self->coded, &self->error);
      break;
    }
  }
  return room - step.out_left;
}

static gboolean
unpacks_too_far (HwInput *self)
{
  HwInput *file = self;

  while (file->coded != NULL)
    file = file->coded;
  return file != self && (self->n_read - FREE_SIZE) / MAX_RATIO > hw_input_get_offset (file);
}

/* Adds to the bytes in hand. Returns FALSE at the end. */
static gboolean
fill (HwInput *self) // NOLINT(misc-no-recursion): MAX_DECODINGS deep
{
  gsize held = self->end - self->start;
  gsize got = 0;

  if (self->ended)
    return FALSE;

  if (self->start > 0)
    memmove (self->buffer, self->buffer + self->start, held);
  if (self->capacity <= held + BLOCK_SIZE) {
    self->capacity *= 2;
    self->buffer = g_realloc (self->buffer, self->capacity);
  }

  if (held > MAX_HELD_SIZE)
    g_set_error (
        &self->error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It has a line or a record that is longer than the limit of %u MiB. Check that it is not damaged."),
        MAX_HELD_SIZE >> 20);
  else if (unpacks_too_far (self))
    g_set_error (
        &self->error, HW_ERROR, HW_ERROR_DAMAGED,
        _ ("It unpacks to more than the limit of %d times its size. If you trust it, unpack it first."),
        MAX_RATIO);
  else if (!g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    got =
        (self->coded != NULL ? read_decoded : read_stream) (self, self->buffer + held, BLOCK_SIZE);

  self->start = 0;
  self->end = held + got;
  self->buffer[self->end] = '\0';
  self->n_read += (goffset) got;
  self->ended = got == 0;
  return got > 0;
}

const char *
hw_input_peek (HwInput *self, gsize wanted, gsize *length) // NOLINT(misc-no-recursion)
{
  while (self->end - self->start < wanted && fill (self))
    continue;
  *length = self->end - self->start;
  return self->buffer + self->start;
}

void
hw_input_skip (HwInput *self, gsize length)
{
  g_assert (length <= self->end - self->start);

  self->start += length;
}

static gssize
hw_input_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable,
               GError **error)
{
  HwInput *self = HW_INPUT (stream);
  gsize length;
  const char *bytes = hw_input_peek (self, 1, &length);

  if (!hw_input_check (self, error))
    return -1;

  length = MIN (length, count);
  memcpy (buffer, bytes, length);
  hw_input_skip (self, length);
  return (gssize) length;
}

static void
hw_input_finalize (GObject *object)
{
  HwInput *self = HW_INPUT (object);

  g_clear_object (&self->stream);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->coded);
  g_clear_pointer (&self->decoding, hw_decoding_free);
  g_clear_error (&self->error);
  g_free (self->path);
  g_free (self->buffer);

  G_OBJECT_CLASS (hw_input_parent_class)->finalize (object);
}

static void
hw_input_class_init (HwInputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_input_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = hw_input_read;
}

static void
hw_input_init (HwInput *self)
{
  self->capacity = 2 * (gsize) BLOCK_SIZE;
  self->buffer = g_malloc (self->capacity);
  self->buffer[0] = '\0';
}

static HwInput *
create (HwProgress progress, gpointer data, GCancellable *cancellable)
{
  HwInput *self = g_object_new (HW_TYPE_INPUT, NULL);

  self->progress = progress;
  self->progress_data = data;
  g_set_object (&self->cancellable, cancellable);
  return self;
}

HwInput *
hw_input_new (GInputStream *stream, const char *path, goffset size, HwProgress progress,
              gpointer data, GCancellable *cancellable)
{
  HwInput *self = create (progress, data, cancellable);
  HwDecoding *decoding;
  const char *head;
  gsize length;

  self->stream = g_object_ref (stream);
  self->path = g_strdup (path);
  self->size = size;

  head = hw_input_peek (self, HW_DECODING_HEAD_SIZE, &length);
  for (int i = 0; (decoding = hw_decoding_new (head, length)) != NULL; i++) {
    HwInput *coded = self;

    if (i == MAX_DECODINGS) {
      hw_decoding_free (decoding);
      g_clear_error (&self->error);
      g_set_error (
          &self->error, HW_ERROR, HW_ERROR_DAMAGED,
          _ ("It is packed in more layers than the limit of %d. If you trust it, unpack it first."),
          MAX_DECODINGS);
      self->ended = TRUE;
      break;
    }

    self = create (progress, data, cancellable);
    self->coded = coded;
    self->decoding = decoding;
    head = hw_input_peek (self, HW_DECODING_HEAD_SIZE, &length);
  }

  if (g_str_has_prefix (head, UTF8_MARK)) {
    hw_input_skip (self, strlen (UTF8_MARK));
    g_clear_pointer (&self->path, g_free);
  }
  return self;
}

gboolean
hw_input_stat (HwInput *self, struct stat *status)
{
  while (self->coded != NULL)
    self = self->coded;
  return G_IS_UNIX_INPUT_STREAM (self->stream) &&
         fstat (g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (self->stream)), status) == 0 &&
         S_ISREG (status->st_mode);
}

void
hw_input_report_progress (HwInput *self, double fraction)
{
  if (self->progress != NULL)
    self->progress (fraction, self->progress_data);
}

const char *
hw_input_get_path (HwInput *self)
{
  return self->path;
}

GCancellable *
hw_input_get_cancellable (HwInput *self)
{
  return self->cancellable;
}

goffset
hw_input_get_offset (HwInput *self)
{
  return self->n_read - (goffset) (self->end - self->start);
}

/* Lines end in a bare CR if the start of the file has those, and at most a last LF. */
static char
choose_line_end (HwInput *self)
{
  gsize length;
  const char *head = hw_input_peek (self, BLOCK_SIZE, &length);

  if (length == 0 || memchr (head, '\n', length - 1) != NULL)
    return '\n';
  return memchr (head, '\r', length) != NULL ? '\r' : '\n';
}

const char *
hw_input_read_line (HwInput *self, gsize *length)
{
  gsize searched = 0;
  char *line, *end;

  if (G_UNLIKELY (self->line_end == '\0'))
    self->line_end = choose_line_end (self);

  while ((end = memchr (self->buffer + self->start + searched, self->line_end,
                        self->end - self->start - searched)) == NULL) {
    searched = self->end - self->start;
    if (fill (self))
      continue;
    if (searched == 0 || self->cut_short || self->error != NULL)
      return NULL;
    end = self->buffer + self->end;
    break;
  }

  line = self->buffer + self->start;
  self->start = MIN ((gsize) (end - self->buffer) + 1, self->end);
  self->line_number++;

  while (end > line && (guchar) end[-1] <= ' ')
    end--;
  *end = '\0';
  /* Files that were joined keep their marks. */
  if (G_UNLIKELY (line[0] == UTF8_MARK[0]) && g_str_has_prefix (line, UTF8_MARK))
    line += strlen (UTF8_MARK);

  *length = end - line;
  return line;
}

guint64
hw_input_get_line_number (HwInput *self)
{
  return self->line_number;
}

gboolean
hw_input_is_cut_short (HwInput *self)
{
  return self->cut_short;
}

gboolean
hw_input_check (HwInput *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}
