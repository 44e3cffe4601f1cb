/* The target for a ring of marks. The input is the ring's header and then the start of its body. */

#include "engine/sources/agent/marks/hw-mark-ring-reader.h"
#include "engine/sources/agent/marks/hw-mark-rows.h"
#include "fuzz/hw-fuzz-profile.h"
#include "fuzz/hw-fuzz.h"

gboolean
hw_fuzz_run_marks (const char *name, const guint8 *data, gsize size)
{
  g_autofree guint8 *ring = g_malloc0 (HW_MARK_HEADER_SIZE + HW_MARK_MIN_BODY);
  g_autofree guint8 *scratch = g_malloc (HW_MARK_SCRATCH_SIZE);
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (HwProfile) profile = NULL;
  HwMarkRingReader reader = { (const HwMarkHeader *) ring, HW_MARK_MIN_BODY };
  HwMarkSender sender = { .tid = 1, .thread = HW_NONE };
  HwRecording recording;
  HwThreadTable *threads;

  if (size < sizeof (HwMarkHeader))
    return FALSE;
  memcpy (ring, data, sizeof (HwMarkHeader));
  memcpy (ring + HW_MARK_HEADER_SIZE, data + sizeof (HwMarkHeader),
          MIN (size - sizeof (HwMarkHeader), HW_MARK_MIN_BODY));

  options->target.command = g_strsplit ("target", " ", -1);
  hw_recording_init (&recording, options);
  recording.origin = 0;
  threads = hw_thread_table_new (recording.builder, 1, 0, FALSE);
  sender.rows = hw_mark_rows_new (&recording, threads);
  hw_mark_ring_reader_drain (&reader, scratch, hw_mark_sender_read, &sender);
  hw_mark_rows_flush (sender.rows);

  profile = hw_builder_snapshot (recording.builder);
  hw_mark_sender_clear (&sender);
  hw_mark_rows_free (sender.rows);
  hw_thread_table_free (threads);
  hw_recording_clear (&recording);
  hw_fuzz_use_profile (profile, reader.header->head);
  return !reader.is_damaged && profile->n_spans > 0 && profile->n_mark_readings > 0;
}

void
hw_fuzz_seed_marks (const char *name, GPtrArray *seeds)
{
  struct {
    HwMarkHeader header;
    HwCountersRecord define;
    HwCounterDefinition definition;
    HwCountersRecord set;
    HwCounterValues values;
    guint8 span[sizeof (HwMarkSpanRecord) + 8];
    HwMarkRecord end;
  } seed = {
    .header = { .head = 1, .tail = sizeof seed - sizeof seed.header },
    .define = { { sizeof seed.define + sizeof seed.definition, .type = HW_MARK_DEFINE_COUNTERS },
                1 },
    .definition = { "group", "counter", "description", 1, TRUE },
    .set = { { sizeof seed.set + sizeof seed.values, .type = HW_MARK_SET_COUNTERS }, 1 },
    .values = { { 1 }, { 5 } },
    .end = { sizeof seed.end, .type = HW_MARK_THREAD_END },
  };
  HwMarkSpanRecord span = { { sizeof seed.span, .type = HW_MARK_SPAN }, 99000000, "gtk", "frame" };

  g_strlcpy (mempcpy (seed.span, &span, sizeof span), "message", 8);
  g_ptr_array_add (seeds, g_bytes_new (&seed, sizeof seed));
}
