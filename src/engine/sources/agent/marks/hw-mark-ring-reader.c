#include "engine/sources/agent/marks/hw-mark-ring-reader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* After an overrun, reading goes on this many segments behind the writer. */
#define SEGMENTS_BEHIND 4
/* A writer that keeps getting ahead is left until the next time. */
#define MAX_OVERRUNS 8
/* Days of nothing but marks. */
#define MAX_POSITION ((guint64) 1 << 52)

gboolean
hw_mark_ring_reader_map (HwMarkRingReader *self, int fd)
{
  int seals = fcntl (fd, F_GET_SEALS);
  struct stat file;
  gint64 size;
  void *header;

  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat (fd, &file) != 0)
    return FALSE;
  size = file.st_size - HW_MARK_HEADER_SIZE;
  if (size < HW_MARK_MIN_BODY || size > HW_MARK_MAX_BODY || (size & (size - 1)) != 0)
    return FALSE;

  header = mmap (NULL, file.st_size, PROT_READ, MAP_SHARED, fd, 0);
  if (header == MAP_FAILED)
    return FALSE;
  *self = (HwMarkRingReader){ header, (guint32) size };
  return TRUE;
}

void
hw_mark_ring_reader_unmap (HwMarkRingReader *self)
{
  if (self->header != NULL)
    munmap ((void *) self->header, HW_MARK_HEADER_SIZE + self->size);
  self->header = NULL;
}

/* The fence orders reads of another process's memory, which ThreadSanitizer cannot see anyway. */
#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wtsan"
#endif
static guint64
get_latest (const HwMarkRingReader *self)
{
  __atomic_thread_fence (__ATOMIC_ACQUIRE);
  return MIN (__atomic_load_n (&self->header->latest.position, __ATOMIC_ACQUIRE), MAX_POSITION);
}

/* The writer may be two records past the latest that was counted. */
static gboolean
is_overrun (const HwMarkRingReader *self, guint64 position)
{
  return get_latest (self) > position + self->size - self->size / HW_MARK_N_SEGMENTS;
}

static void
skip_ahead (HwMarkRingReader *self)
{
  guint32 segment_size = self->size / HW_MARK_N_SEGMENTS;
  guint64 segment = get_latest (self) / segment_size - SEGMENTS_BEHIND;
  HwMarkPlace place = self->header->segments[segment % HW_MARK_N_SEGMENTS];
  guint64 n_skipped = place.n_records - self->next.n_records;

  if (is_overrun (self, segment * segment_size))
    return;
  if (place.position / segment_size != segment || place.position <= self->next.position ||
      n_skipped > (place.position - self->next.position) / sizeof (HwMarkRecord)) {
    self->is_damaged = TRUE;
    return;
  }
  self->n_lost += n_skipped;
  self->next = place;
}

static void
copy_bytes (const HwMarkRingReader *self, guint8 *scratch, guint32 length)
{
  const guint8 *body = (const guint8 *) self->header + HW_MARK_HEADER_SIZE;
  guint32 offset = self->next.position & (self->size - 1);
  guint32 before_end = MIN (length, self->size - offset);

  memcpy (scratch, body + offset, before_end);
  memcpy (scratch + before_end, body, length - before_end);
}

/* The first record is whole, unless it is damaged. */
static void
read_records (HwMarkRingReader *self, const guint8 *bytes, guint32 length, HwMarkHandler handler,
              gpointer data)
{
  for (guint32 offset = 0; offset < length && !self->has_ended;) {
    const HwMarkRecord *record = (const HwMarkRecord *) (bytes + offset);

    if (length - offset < sizeof *record || record->size > length - offset) {
      self->is_damaged = offset == 0;
      return;
    }
    if (record->size < sizeof *record || record->size % 8 != 0 || !handler (data, record)) {
      self->is_damaged = TRUE;
      return;
    }
    self->has_ended = record->type == HW_MARK_THREAD_END;
    self->next.position += record->size;
    self->next.n_records++;
    offset += record->size;
  }
}

/* The tail wraps round, so it counts from a place that is known to be less than a lap before it. */
static guint64
find_end (const HwMarkRingReader *self)
{
  guint64 known = get_latest (self);
  guint32 tail = __atomic_load_n (&self->header->tail, __ATOMIC_ACQUIRE);

  known = MAX (known, self->next.position);
  return known + ((tail - known) & (self->size - 1));
}

void
hw_mark_ring_reader_drain (HwMarkRingReader *self, guint8 *scratch, HwMarkHandler handler,
                           gpointer data)
{
  guint64 end = find_end (self);
  guint n_overruns = 0;

  while (self->next.position < end && !self->is_damaged && !self->has_ended &&
         n_overruns < MAX_OVERRUNS) {
    guint32 length = MIN (end - self->next.position, HW_MARK_SCRATCH_SIZE);

    copy_bytes (self, scratch, length);
    if (is_overrun (self, self->next.position)) {
      skip_ahead (self);
      n_overruns++;
    } else {
      read_records (self, scratch, length, handler, data);
    }
  }
}
