#include "config.h"

#include "engine/sources/wait/hw-lock-watch.h"

#include <glib/gi18n.h>

#define MAX_LOCKS 65536
#define N_HOLDS 256
#define MAX_CYCLE 1024
/* Each thread of a cycle has then been seen to stand still after the others' locks were read. */
#define TIME_TO_DEADLOCK (100 * HW_MILLISECOND)

typedef struct {
  guint64 address;
  HwLockKind kind;
  guint32 row;
  HwLockNews news;    /* the latest. Its holder is 0 once that may have let go */
  GHashTable *stacks; /* a thread's id → its latest sample while it held the lock, + 1; or NULL */
} Lock;

/* A thread had a lock at two looks, and its waiter slept through. */
typedef struct {
  Lock *lock;
  guint32 tid;
  gint64 from, to;
} Hold;

struct _HwLockWatch {
  HwRecording *recording;
  HwProcess *process;
  GHashTable *waiters;
  GHashTable *locks;   /* a set, by address and kind */
  GHashTable *by_row;  /* the same */
  Hold holds[N_HOLDS]; /* a ring of the latest */
  guint64 n_holds;
};

static void
free_lock (gpointer data)
{
  g_clear_pointer (&((Lock *) data)->stacks, g_hash_table_unref);
  g_free (data);
}

static gboolean
is_same_lock (gconstpointer a, gconstpointer b)
{
  return ((const Lock *) a)->address == ((const Lock *) b)->address &&
         ((const Lock *) a)->kind == ((const Lock *) b)->kind;
}

HwLockWatch *
hw_lock_watch_new (HwRecording *recording, HwProcess *process, GHashTable *waiters)
{
  HwLockWatch *self = g_new (HwLockWatch, 1);

  *self = (HwLockWatch){ recording, process, waiters,
                         g_hash_table_new_full (g_int64_hash, is_same_lock, free_lock, NULL),
                         g_hash_table_new (NULL, NULL) };
  return self;
}

void
hw_lock_watch_free (HwLockWatch *self)
{
  g_hash_table_unref (self->locks);
  g_hash_table_unref (self->by_row);
  g_free (self);
}

static gboolean
is_announced (HwLockKind kind)
{
  return kind == HW_LOCK_MONITOR || kind == HW_LOCK_MANAGED;
}

/* Returns NULL if there are too many. */
static Lock *
find_lock (HwLockWatch *self, guint64 address, HwLockKind kind)
{
  Lock *lock = g_hash_table_lookup (self->locks, &(Lock){ address, kind });
  HwBuilder *builder = self->recording->builder;
  g_autofree char *name = NULL;
  HwLockInfo info = { address, hw_thread_table_get_process_row (self->process->threads), kind };

  if (lock != NULL)
    return lock;
  if (g_hash_table_size (self->locks) == MAX_LOCKS) {
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("Only the first %d locks that a process waited for are listed. The time of the others is in the stacks."),
        MAX_LOCKS);
    return NULL;
  }

  if (!is_announced (kind))
    name = hw_address_space_dup_variable (hw_process_get_space (self->process), address);
  info.name = hw_builder_intern_string (builder, name, -1);
  lock = g_new (Lock, 1);
  *lock = (Lock){ address, kind, hw_builder_add (builder, HW_TABLE_LOCKS, &info) };
  g_hash_table_add (self->locks, lock);
  g_hash_table_insert (self->by_row, GUINT_TO_POINTER (lock->row), lock);
  return lock;
}

static Lock *
get_announced (const HwLockWatch *self, const HwWaiter *waiter)
{
  return g_hash_table_lookup (self->by_row, GUINT_TO_POINTER (waiter->announced));
}

static HwWaiter *
find_waiter (const HwLockWatch *self, guint32 tid)
{
  return g_hash_table_lookup (self->waiters, GUINT_TO_POINTER (tid));
}

void
hw_lock_watch_announce (HwLockWatch *self, HwWaiter *waiter, const HwLockNews *news)
{
  Lock *lock = news != NULL ? find_lock (self, news->id, news->kind) : get_announced (self, waiter);

  waiter->announced = news != NULL && lock != NULL ? lock->row : HW_NONE;
  if (lock == NULL)
    return;

  if (news != NULL) {
    waiter->n_announced = 1;
    lock->news = *news;
  } else {
    /* A wait that a poll has found to have no limit can only end with the lock. */
    lock->news.holder = waiter->n_announced == 0 && !waiter->cause.is_timed ? waiter->task.tid : 0;
  }
}

/* Where the lock cannot be read, the runtime's last word stands until a waiter is woken: that is
 * what a holder does when it lets go. */
static guint32
read_announced_holder (Lock *lock, const HwWaiter *waiter, gboolean has_woken)
{
  HwLockNews *news = &lock->news;
  HwTaskPlace place;
  guint32 holder;

  if (news->holder_address != 0 &&
      hw_task_read_memory (&waiter->task, news->holder_address, &holder, sizeof holder) ==
          sizeof holder &&
      (news->moves == NULL || __atomic_load_n (news->moves, __ATOMIC_SEQ_CST) == news->n_moves))
    news->holder = holder;
  else if (has_woken || hw_task_read_state (&waiter->task, &place) == HW_TASK_RUNNING)
    news->holder = 0;
  return news->holder != waiter->task.tid ? news->holder : 0;
}

static gboolean
has_run_since (HwWaiter *waiter, const HwTaskCounters *counters)
{
  HwTaskCounters now;

  return !hw_task_read_counters (&waiter->task, &now) || now.n_runs != counters->n_runs;
}

static void
set_holder_stack (Lock *lock, guint32 tid, guint32 stack)
{
  if (lock->stacks == NULL)
    lock->stacks = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (lock->stacks, GUINT_TO_POINTER (tid), GUINT_TO_POINTER (stack + 1));
}

static void
note_hold (HwLockWatch *self, Hold hold)
{
  Hold *last = &self->holds[(self->n_holds - 1) % N_HOLDS];

  if (last->lock == hold.lock && last->tid == hold.tid && last->to >= hold.from)
    last->to = hold.to;
  else
    self->holds[self->n_holds++ % N_HOLDS] = hold;
}

void
hw_lock_watch_take_late_sample (HwLockWatch *self, guint32 tid, guint32 stack, gint64 time)
{
  for (const Hold *hold = self->holds; hold < self->holds + MIN (self->n_holds, N_HOLDS); hold++) {
    if (hold->tid == tid && hold->from < time && time < hold->to)
      set_holder_stack (hold->lock, tid, stack);
  }
}

/* A holder that runs is seen only in its samples. One counts if @waiter has slept behind that
 * thread from before it was taken until now, and then stands for it until there is another. A
 * sample can be older than the last look, but not than the one before. */
static guint32
find_holder_stack (Lock *lock, HwWaiter *waiter, HwWaiter *holder)
{
  gpointer tid = GUINT_TO_POINTER (holder->task.tid);

  if (waiter->n_same_looks >= 2 && waiter->n_holder_samples != holder->n_samples) {
    if (lock->stacks == NULL)
      lock->stacks = g_hash_table_new (NULL, NULL);
    g_hash_table_insert (lock->stacks, tid, GUINT_TO_POINTER (holder->running_stack + 1));
  }
  waiter->n_holder_samples = holder->n_samples;

  if (holder->account.blocked && !has_run_since (holder, &holder->account.counters))
    return holder->state.stack;
  return lock->stacks != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (lock->stacks, tid)) - 1
                              : HW_NONE;
}

static gboolean
is_stuck (const HwWaiter *waiter, gint64 time)
{
  return waiter->account.blocked && waiter->state.holder != HW_NONE && !waiter->cause.is_timed &&
         (waiter->state.is_deadlock || time - waiter->since >= TIME_TO_DEADLOCK);
}

static gboolean
is_in_cycle (const HwLockWatch *self, const HwWaiter *waiter, gint64 time)
{
  const HwWaiter *at = waiter;

  for (guint i = 0; i < MAX_CYCLE && at != NULL && is_stuck (at, time); i++) {
    at = find_waiter (self, at->holder_tid);
    if (at == waiter)
      return TRUE;
  }
  return FALSE;
}

guint32
hw_lock_watch_look (HwLockWatch *self, HwWaiter *waiter, const HwTaskCounters *counters,
                    gint64 time, HwWaitState *state)
{
  gboolean is_still = hw_wait_account_is_still (&waiter->account, counters);
  Lock *lock = state->reason == HW_WAIT_CONDITION ? get_announced (self, waiter) : NULL;
  guint32 n_begun = !is_still;
  HwWaiter *holder;
  guint32 tid;

  if (lock != NULL) {
    n_begun = waiter->n_announced;
    waiter->n_announced = 0;
    tid = read_announced_holder (lock, waiter, !is_still && n_begun == 0);
  } else if (waiter->cause.address != 0 &&
             (lock = find_lock (self, waiter->cause.address, waiter->cause.kind)) != NULL) {
    tid = hw_wait_cause_read_holder (&waiter->cause, &waiter->task);
  } else {
    return 0;
  }

  state->reason = HW_WAIT_LOCK;
  state->lock = lock->row;
  /* A wait's first poll can come before the news of it. */
  if (is_still && waiter->state.reason == HW_WAIT_CONDITION) {
    waiter->state.reason = HW_WAIT_LOCK;
    waiter->state.lock = lock->row;
  }
  holder = find_waiter (self, tid);
  if (holder != NULL && has_run_since (waiter, counters))
    holder = NULL;
  waiter->n_same_looks = holder != NULL && is_still && tid == waiter->holder_tid
                             ? MIN (waiter->n_same_looks + 1, 2)
                             : 0;
  if (holder != NULL) {
    if (is_still && tid == waiter->holder_tid)
      note_hold (self, (Hold){ lock, tid, waiter->account.time, time });
    state->holder = holder->row;
    state->holder_stack =
        holder != waiter ? find_holder_stack (lock, waiter, holder) : state->stack;
    state->is_deadlock = waiter->n_same_looks > 0 && is_in_cycle (self, waiter, time);
  }
  waiter->holder_tid = holder != NULL ? tid : 0;
  return n_begun;
}
