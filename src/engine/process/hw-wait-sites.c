#include "engine/process/hw-wait-sites.h"

#include "engine/model/hw-index.h"
#include "unwind/hw-arch.h"
#include "wire/hw-shared.h"

#define MAX_FRAMES 8
/* So many frames tell one user of a shared function for waiting from another. */
#define FRAMES_OF_A_CALL 4

typedef enum {
  SITE_UNNAMED,
  SITE_NAMED,
  SITE_LIBC,     /* any other function of it */
  SITE_PLUMBING, /* it makes the call for another */
  SITE_RULE,     /* and after it, one for each further rule */
} Site;

/* The first that matches a symbol counts. Rust's and C++'s are mangled. */
static const struct {
  const char *pattern;
  HwFutexUser user;
  HwWaitReason resumed; /* what it means in a call that was resumed, where that differs */
} rules[] = {
  { "*__lll_lock_wait_private*", HW_FUTEX_USER_OWNERLESS },
  { "*pthread_mutex_*lock*", HW_FUTEX_USER_MUTEX },
  { "*pthread_rwlock_*lock*", HW_FUTEX_USER_READ_WRITE },
  { "*pthread_cond_*", HW_FUTEX_USER_PTHREAD_CONDITION },
  { "*pthread_barrier_*", HW_FUTEX_USER_CONDITION },
  { "*pthread_once*", HW_FUTEX_USER_CONDITION },
  { "*sem_*wait*", HW_FUTEX_USER_CONDITION },
  { "*Condvar*", HW_FUTEX_USER_CONDITION },
  { "*Mutex*lock_contended*", HW_FUTEX_USER_OWNERLESS },
  { "*RwLock*_contended*", HW_FUTEX_USER_OWNERLESS },
  { "*RawMutex*lock_slow*", HW_FUTEX_USER_PARKING },
  { "*RawRwLock*", HW_FUTEX_USER_PARKING },
  { "*nanosleep*", HW_FUTEX_USER_CONDITION, HW_WAIT_SLEEP },
  { "poll", HW_FUTEX_USER_CONDITION, HW_WAIT_IO },
  { "__poll", HW_FUTEX_USER_CONDITION, HW_WAIT_IO },
  { "*utex_lock*", HW_FUTEX_USER_MAYBE_LOCK },
  { "*_lock*", HW_FUTEX_USER_MAYBE_LOCK },
  { "*4lock*", HW_FUTEX_USER_MAYBE_LOCK },
  { "lock*", HW_FUTEX_USER_MAYBE_LOCK },
};

struct _HwWaitSites {
  GHashTable *sites;      /* HwFrameWord → Site */
  GHashTable *conditions; /* a set of the calls without a name that are no lock's */
};

HwWaitSites *
hw_wait_sites_new (void)
{
  HwWaitSites *self = g_new (HwWaitSites, 1);

  *self = (HwWaitSites){ g_hash_table_new (NULL, NULL), g_hash_table_new (NULL, NULL) };
  return self;
}

void
hw_wait_sites_free (HwWaitSites *self)
{
  g_hash_table_unref (self->sites);
  g_hash_table_unref (self->conditions);
  g_free (self);
}

static guint
classify (const char *path, const char *symbol)
{
  g_autofree char *file = g_path_get_basename (path != NULL ? path : "");

  if (g_str_has_prefix (file, HW_AGENT_STEM) || g_strcmp0 (symbol, "syscall") == 0)
    return SITE_PLUMBING;
  /* Some of libc's inner names would match a later rule. */
  if (symbol != NULL && strstr (symbol, "lll_") != NULL && strstr (symbol, "_private") == NULL)
    return SITE_LIBC;
  for (guint i = 0; symbol != NULL && i < G_N_ELEMENTS (rules); i++) {
    if (g_pattern_match_simple (rules[i].pattern, symbol))
      return SITE_RULE + i;
  }
  if (g_str_has_prefix (file, "libc.so") || g_str_has_prefix (file, "libpthread") ||
      (symbol != NULL &&
       (g_str_has_prefix (symbol, "__futex_") || strstr (symbol, "syscall_cancel") != NULL)))
    return SITE_LIBC;
  if (symbol != NULL && strstr (symbol, "futex") != NULL)
    return SITE_PLUMBING;
  return symbol != NULL ? SITE_NAMED : SITE_UNNAMED;
}

static guint
find_site (HwWaitSites *self, HwAddressSpace *space, HwFrameWord word)
{
  HwUnwindModule module = { .id = hw_frame_word_module (word) };
  const char *path;
  gpointer site;
  HwElf *file;

  if (module.id == 0 || module.id > HW_FRAME_MAX_MODULE)
    return SITE_NAMED;
  if (g_hash_table_lookup_extended (self->sites, GSIZE_TO_POINTER (word), NULL, &site))
    return GPOINTER_TO_UINT (site);

  path = hw_address_space_find_path (space, word);
  file = hw_address_space_get_file (space, &module);
  hw_image_guard_begin ();
  if (g_strcmp0 (path, "[vdso]") == 0)
    site = GUINT_TO_POINTER (SITE_LIBC);
  else
    site = GUINT_TO_POINTER (classify (
        path, file != NULL ? hw_elf_find_symbol (file, STT_FUNC, hw_frame_word_offset (word), NULL)
                           : NULL));
  hw_image_guard_end ();
  g_hash_table_insert (self->sites, GSIZE_TO_POINTER (word), site);
  return GPOINTER_TO_UINT (site);
}

/* A lock always expects the same value, whereas a condition counts. */
static HwFutexUser
judge_unnamed (HwWaitSites *self, const HwTaskPlace *place, const HwFrameWord *frames,
               gsize n_frames)
{
  gpointer call =
      GUINT_TO_POINTER (hw_hash_bytes (frames, MIN (n_frames, FRAMES_OF_A_CALL) * sizeof *frames));

  if (!hw_wait_expects_contended (place))
    g_hash_table_add (self->conditions, call);
  return g_hash_table_contains (self->conditions, call) ? HW_FUTEX_USER_CONDITION
                                                        : HW_FUTEX_USER_MAYBE_LOCK;
}

/* The functions from the innermost to the first that is the waiter's own decide. */
HwWaitCause
hw_wait_sites_find_cause (HwWaitSites *self, HwAddressSpace *space, const HwTaskPlace *place,
                          const HwFrameWord *frames, gsize n_frames)
{
  gboolean is_32_bit = hw_address_space_get_target (space).arch == hw_arch_for_width (TRUE);
  gboolean is_resumed = hw_wait_is_resumed (place, is_32_bit);
  gboolean is_bare = FALSE, is_in_libc = FALSE;
  HwFutexUser user = HW_FUTEX_USER_CONDITION;
  guint site = SITE_LIBC;
  gsize depth = 0;

  if (!is_resumed && !hw_wait_is_on_futex (place, is_32_bit))
    return hw_wait_cause_find (place, is_32_bit, user);

  for (; depth < MIN (n_frames, MAX_FRAMES) && (site == SITE_LIBC || site == SITE_PLUMBING);
       depth++) {
    site = find_site (self, space, frames[depth]);
    is_bare |= site == SITE_PLUMBING;
    is_in_libc |= site == SITE_LIBC;
  }

  if (is_resumed && site >= SITE_RULE)
    return (HwWaitCause){ rules[site - SITE_RULE].resumed != HW_WAIT_NONE
                              ? rules[site - SITE_RULE].resumed
                              : HW_WAIT_CONDITION,
                          TRUE };
  if (site >= SITE_RULE)
    user = rules[site - SITE_RULE].user;
  /* In a stripped libc, no name is left of the functions that lock with a time limit. */
  if (is_in_libc && !is_bare && (site < SITE_RULE || user == HW_FUTEX_USER_MAYBE_LOCK))
    user = HW_FUTEX_USER_LIBC;
  else if (site == SITE_UNNAMED)
    user = judge_unnamed (self, place, frames + depth - 1, n_frames - depth + 1);
  return hw_wait_cause_find (place, is_32_bit, user);
}
