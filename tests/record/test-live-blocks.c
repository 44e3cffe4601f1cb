/* The agent's account of live blocks, whole and split, against a plain one. */

#include "agent/alloc/hw-live-blocks.h"
#include "agent/core/hw-seccomp.h"

#include <glib.h>
#include <unistd.h>

#define N_SITES 6
#define N_SLOTS 64
#define N_THREADS 4

typedef struct {
  HwLiveBlocks blocks;
  HwAllocHeader header;
  HwAllocSite sites[N_SITES + 1];
} Account;

static Account account;

/* These two stand in for the agent's bare system calls. */
long
hw_seccomp_call (long number, long a, long b, long c, long d, long e, long f)
{
  return syscall (number, a, b, c, d, e, f);
}

void *
hw_map (void *address, size_t size, int protection, int flags, int fd)
{
  return mmap (address, size, protection, flags, fd, 0);
}

static void
reset (void)
{
  for (size_t i = 0; i < HW_ALLOC_N_REGIONS; i++)
    hw_word_map_clear (&account.blocks.regions[i].blocks);
  account = (Account){ .blocks = { &account.header, account.sites } };
}

/* As threads do that have queued for long enough. */
static void
split (void)
{
  hw_lock (&account.blocks.lock);
  __atomic_store_n (&account.blocks.is_split, true, __ATOMIC_RELEASE);
  hw_unlock (&account.blocks.lock);
}

/* They are spread over five regions, and never read. */
static const void *
get_block (guint slot)
{
  return GSIZE_TO_POINTER ((gsize) (slot % 5) << 26 | (gsize) (slot + 1) * 32);
}

static guint64
draw_receipt (GRand *rand)
{
  return hw_receipt (g_rand_int_range (rand, 0, 1 << g_rand_int_range (rand, 1, 15)),
                     g_rand_int_range (rand, 1, N_SITES + 1));
}

static void
check_seed (guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  guint64 receipts[N_SLOTS] = { 0 }, held[N_SITES + 1] = { 0 }, at_peak[N_SITES + 1] = { 0 };
  guint64 live = 0, peak = 0;
  guint n_split = 0;

  reset ();
  for (int step = 0; step < 5000; step++) {
    guint slot = g_rand_int_range (rand, 0, N_SLOTS);
    guint64 old = receipts[slot];

    if (step % 20 == 0)
      split ();
    n_split += account.blocks.is_split;
    /* Now and then a block is replaced without its free being seen. */
    receipts[slot] = g_rand_int_range (rand, 0, 20) < (old == 0 ? 19 : 1) ? draw_receipt (rand) : 0;
    if (receipts[slot] != 0)
      g_assert_true (hw_live_blocks_add (&account.blocks, get_block (slot), receipts[slot]));
    else
      g_assert_cmpuint (hw_live_blocks_remove (&account.blocks, get_block (slot)), ==, old);

    held[hw_receipt_get_site (old)] -= hw_receipt_get_size (old);
    held[hw_receipt_get_site (receipts[slot])] += hw_receipt_get_size (receipts[slot]);
    live += hw_receipt_get_size (receipts[slot]) - hw_receipt_get_size (old);
    if (live > peak)
      memcpy (at_peak, held, sizeof held);
    peak = MAX (peak, live);

    g_assert_cmpuint (hw_alloc_header_get_live (&account.header), ==, live);
    g_assert_cmpuint (account.header.peak, ==, peak);
    for (int i = 1; i <= N_SITES; i++) {
      g_assert_cmpuint (account.sites[i].live, ==, held[i]);
      g_assert_cmpuint (hw_alloc_site_get_live_at (&account.sites[i], peak), ==, at_peak[i]);
    }
  }
  g_assert_cmpuint (n_split, >, 1000);
}

static void
test_reference (void)
{
  for (guint32 seed = 0; seed < 30; seed++)
    check_seed (seed);
}

/* Each round holds a little more than the last, so that peaks keep coming. */
static gpointer
churn (gpointer number)
{
  guint first = GPOINTER_TO_UINT (number) * N_SLOTS;

  for (guint round = 0; round < 3000; round++) {
    for (guint i = 0; i < N_SLOTS; i++)
      hw_live_blocks_add (&account.blocks, get_block (first + i),
                          hw_receipt (100 + round / 10, 1 + i % N_SITES));
    if (round % 4 == 0)
      split ();
    for (guint i = 0; i < N_SLOTS; i++)
      g_assert_cmpuint (hw_live_blocks_remove (&account.blocks, get_block (first + i)), ==,
                        hw_receipt (100 + round / 10, 1 + i % N_SITES));
  }
  return NULL;
}

static void
test_threads (void)
{
  GThread *threads[N_THREADS];
  guint64 at_peak = 0;

  reset ();
  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("churn", churn, GUINT_TO_POINTER (i));
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);

  for (int i = 1; i <= N_SITES; i++) {
    g_assert_cmpuint (account.sites[i].live, ==, 0);
    at_peak += hw_alloc_site_get_live_at (&account.sites[i], account.header.peak);
  }
  g_assert_cmpuint (hw_alloc_header_get_live (&account.header), ==, 0);
  g_assert_cmpuint (at_peak, ==, account.header.peak);
  g_assert_cmpuint (at_peak, >=, (guint64) N_SLOTS * 399);
  g_assert_cmpuint (at_peak, <=, (guint64) N_THREADS * N_SLOTS * 399);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/live-blocks/reference", test_reference);
  g_test_add_func ("/live-blocks/threads", test_threads);
  return g_test_run ();
}
