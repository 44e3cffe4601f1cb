#include "engine/formats/hw-decoding.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define GZIP_MAGIC "\x1f\x8b\x08"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define ZSTD_SKIPPABLE_MAGIC "\x50\x2a\x4d\x18" /* what pzstd starts with */
#define REPLACEMENT "\xef\xbf\xbd"

#define STARTS_WITH(head, length, magic)                                                           \
  ((length) >= sizeof (magic) - 1 && memcmp (head, magic, sizeof (magic) - 1) == 0)

struct _HwDecoding {
  gboolean (*run) (HwDecoding *self, HwDecodingStep *step);
  gboolean at_rest;
  z_stream gzip;
  ZSTD_DStream *zstd;
  GIConv charset;
  gsize unit_size;
};

static void
advance (HwDecodingStep *step, gsize taken, gsize given)
{
  step->in += taken;
  step->in_left -= taken;
  step->out += given;
  step->out_left -= given;
}

/* GIO's converter stops after one member, but gzip files may be joined, and padded with zeros. */
static gboolean
run_gzip (HwDecoding *self, HwDecodingStep *step)
{
  int status;

  if (self->at_rest) {
    while (step->in_left > 0 && step->in[0] == '\0')
      advance (step, 1, 0);
    if (step->in_left == 0)
      return TRUE;
    inflateReset (&self->gzip);
  }

  self->gzip.next_in = (Bytef *) step->in;
  self->gzip.avail_in = step->in_left;
  self->gzip.next_out = (Bytef *) step->out;
  self->gzip.avail_out = step->out_left;
  status = inflate (&self->gzip, Z_NO_FLUSH);
  advance (step, step->in_left - self->gzip.avail_in, step->out_left - self->gzip.avail_out);

  self->at_rest = status == Z_STREAM_END;
  return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static gboolean
run_zstd (HwDecoding *self, HwDecodingStep *step)
{
  ZSTD_inBuffer in = { step->in, step->in_left };
  ZSTD_outBuffer out = { step->out, step->out_left };
  gsize status = ZSTD_decompressStream (self->zstd, &out, &in);

  advance (step, in.pos, out.pos);
  if (in.pos > 0 || out.pos > 0)
    self->at_rest = status == 0;
  return !ZSTD_isError (status);
}

static gboolean
run_charset (HwDecoding *self, HwDecodingStep *step)
{
  gsize status =
      g_iconv (self->charset, (char **) &step->in, &step->in_left, &step->out, &step->out_left);

  if (status == (gsize) -1 && errno == EILSEQ && step->out_left >= strlen (REPLACEMENT)) {
    memcpy (step->out, REPLACEMENT, sizeof REPLACEMENT - 1);
    advance (step, self->unit_size, strlen (REPLACEMENT));
  }
  return TRUE;
}

static const char *
find_charset (const char *head, gsize length)
{
  if (STARTS_WITH (head, length, "\xff\xfe\0\0"))
    return "UTF-32LE";
  if (STARTS_WITH (head, length, "\0\0\xfe\xff"))
    return "UTF-32BE";
  if (STARTS_WITH (head, length, "\xff\xfe"))
    return "UTF-16LE";
  if (STARTS_WITH (head, length, "\xfe\xff"))
    return "UTF-16BE";
  return NULL;
}

HwDecoding *
hw_decoding_new (const char *head, gsize length)
{
  g_autofree HwDecoding *self = g_new0 (HwDecoding, 1);
  const char *charset = find_charset (head, length);

  if (STARTS_WITH (head, length, GZIP_MAGIC)) {
    if (inflateInit2 (&self->gzip, GZIP_WINDOW_BITS) == Z_OK)
      self->run = run_gzip;
  } else if (STARTS_WITH (head, length, ZSTD_MAGIC) ||
             STARTS_WITH (head, length, ZSTD_SKIPPABLE_MAGIC)) {
    if ((self->zstd = ZSTD_createDStream ()) != NULL)
      self->run = run_zstd;
  } else if (charset != NULL) {
    self->charset = g_iconv_open ("UTF-8", charset);
    self->unit_size = g_str_has_prefix (charset, "UTF-16") ? 2 : 4;
    self->at_rest = TRUE;
    if ((gssize) self->charset != -1)
      self->run = run_charset;
  }
  return self->run != NULL ? g_steal_pointer (&self) : NULL;
}

void
hw_decoding_free (HwDecoding *self)
{
  if (self->run == run_gzip)
    inflateEnd (&self->gzip);
  else if (self->run == run_zstd)
    ZSTD_freeDStream (self->zstd);
  else
    g_iconv_close (self->charset);
  g_free (self);
}

gboolean
hw_decoding_run (HwDecoding *self, HwDecodingStep *step)
{
  return self->run (self, step);
}

gboolean
hw_decoding_is_at_rest (HwDecoding *self)
{
  return self->at_rest;
}
