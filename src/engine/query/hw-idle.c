#include "engine/query/hw-idle.h"

#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-wait-reasons.h"

#define MOST_BUSY 0.02
/* For a thread that rests in one place of the program's own. */
#define MOST_RUNNING_AT_REST 0.001
#define LEAST_LIFE_AT_REST 0.9

/* Time in which no processor was free says nothing about the thread, and is in none of these. */
typedef struct {
  double total;
  double busy; /* with the time for which it kept others waiting for a lock */
} Share;

typedef struct {
  Share whole, in_range;
  gint64 life;
  gint64 longest; /* row, whose stack is the place */
  guint32 place;
  guint32 arrival; /* the first row there, plus one */
  gint64 before;
  gint64 settled, in_place, running; /* from then on, since starting up takes some work */
  gboolean is_at_rest;
} Tally;

typedef struct {
  const HwProfile *profile;
  const gint64 *wall;
  Tally *tallies;
} Idle;

/* Without lines, the body of a thread's lambda hides in the std:: function that it is inlined into.
 */
static gboolean
may_be_own (const HwProfile *profile, const HwFunction *function)
{
  const HwModule *module = function->module != HW_NONE ? &profile->modules[function->module] : NULL;

  return !hw_code_kind_is_library (function->kind) ||
         (function->kind == HW_CODE_LIBRARY && module != NULL && module->kind == HW_CODE_OWN &&
          module->symbols < HW_SYMBOLS_LINES);
}

/* A stack that was cut off may have had own code. */
static guint8 *
find_own_stacks (const HwProfile *profile)
{
  guint8 *own = g_malloc0 ((gsize) profile->n_stacks + 1);

  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *stack = &profile->stacks[i];

    own[i] = stack->parent != HW_NONE && own[stack->parent];
    for (guint32 at = profile->frames[stack->frame].location; at != HW_NONE && !own[i];
         at = profile->locations[at].caller)
      own[i] = may_be_own (profile, &profile->functions[profile->locations[at].function]);
  }
  return own;
}

static void
find_threads_at_rest (const Idle *self)
{
  const HwProfile *profile = self->profile;
  const HwSamples *samples = &profile->samples;
  g_autofree gint64 *lives = g_new0 (gint64, (gsize) profile->n_processes + 1);

  for (guint32 i = 0; i < profile->n_samples; i++) {
    Tally *tally = &self->tallies[samples->thread[i]];

    tally->life += self->wall[i];
    if (self->wall[i] > tally->longest && samples->wait[i] != HW_WAIT_PROCESSOR) {
      tally->longest = self->wall[i];
      tally->place = samples->stack[i];
    }
  }
  for (guint32 i = 0; i < profile->n_samples; i++) {
    Tally *tally = &self->tallies[samples->thread[i]];

    if (tally->arrival == 0 && samples->stack[i] == tally->place)
      tally->arrival = i + 1;
    if (samples->wait[i] == HW_WAIT_PROCESSOR)
      continue;
    if (tally->arrival == 0) {
      tally->before += self->wall[i];
      continue;
    }
    tally->settled += self->wall[i];
    tally->in_place += samples->stack[i] == tally->place ? self->wall[i] : 0;
    tally->running += samples->wait[i] == HW_WAIT_NONE ? self->wall[i] : 0;
  }

  for (guint32 i = 0; i < profile->n_threads; i++)
    lives[profile->threads[i].process] =
        MAX (lives[profile->threads[i].process], self->tallies[i].life);
  for (guint32 i = 0; i < profile->n_threads; i++) {
    Tally *tally = &self->tallies[i];
    double settled = (double) tally->settled;

    tally->is_at_rest =
        (double) tally->in_place >= settled * (1 - MOST_BUSY) &&
        (double) tally->running <= settled * MOST_RUNNING_AT_REST &&
        settled >= (settled + (double) tally->before) * LEAST_LIFE_AT_REST &&
        (double) tally->life >= (double) lives[profile->threads[i].process] * LEAST_LIFE_AT_REST;
  }
}

static void
add_share (Share *share, gint64 weight, gboolean is_idle)
{
  share->total += (double) weight;
  share->busy += is_idle ? 0 : (double) weight;
}

static void
sum_shares (const Idle *self, const HwQuery *query)
{
  const HwProfile *profile = self->profile;
  const HwSamples *samples = &profile->samples;
  g_autofree guint8 *own = find_own_stacks (profile);
  HwQuery range = { .from = query->from, .to = query->to };
  HwSampleFilter filter = hw_sample_filter (profile, &range);

  for (guint32 i = 0; i < profile->n_samples; i++) {
    Tally *tally = &self->tallies[samples->thread[i]];
    HwWaitReason reason = samples->wait[i];
    gboolean is_idle = reason == HW_WAIT_CONDITION || reason == HW_WAIT_CHILD ||
                       ((reason == HW_WAIT_SLEEP || reason == HW_WAIT_IO) &&
                        (tally->is_at_rest || !own[samples->stack[i]]));

    /* Threads that start together get in each other's way. */
    if (reason == HW_WAIT_PROCESSOR ||
        (tally->is_at_rest && i + 1 < tally->arrival && reason != HW_WAIT_NONE))
      continue;
    add_share (&tally->whole, self->wall[i], is_idle);
    if (hw_sample_filter_takes (&filter, i))
      add_share (&tally->in_range, hw_sample_filter_clip (&filter, i, self->wall[i]), is_idle);
  }

  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];

    if (wait->holder != HW_NONE)
      self->tallies[wait->holder].in_range.busy +=
          (double) hw_query_overlap (query, wait->end, wait->end - wait->start);
  }
}

static gboolean
is_idle (Share share)
{
  return share.total > 0 && share.busy <= share.total * MOST_BUSY;
}

guint8 *
hw_idle_dup_threads (const HwProfile *profile, const HwQuery *query)
{
  guint8 *idle = g_malloc0 ((gsize) profile->n_threads + 1);
  guint32 wall = hw_profile_find_role (profile, HW_ROLE_WALL_TIME);
  g_autofree Tally *tallies = NULL;
  g_autofree guint8 *chosen = NULL;
  gboolean is_any_left = FALSE;
  Idle self;

  if (!hw_profile_has_reasons (profile) || query->threads->len > 0 ||
      hw_query_get_metric (query, profile) != wall)
    return idle;

  tallies = g_new0 (Tally, (gsize) profile->n_threads + 1);
  chosen = hw_query_dup_thread_mask (query, profile);
  self = (Idle){ profile, profile->samples.weights[wall], tallies };
  find_threads_at_rest (&self);
  sum_shares (&self, query);

  for (guint32 i = 0; i < profile->n_threads; i++) {
    const HwThread *thread = &profile->threads[i];
    /* A main thread that waits for another is what makes a program stand still. */
    gboolean is_main = thread->tid == profile->processes[thread->process].pid;

    idle[i] =
        chosen[i] && is_idle (tallies[i].in_range) && (!is_main || is_idle (tallies[i].whole));
    is_any_left |= chosen[i] && !idle[i] && tallies[i].in_range.total > 0;
  }
  return is_any_left ? idle : memset (idle, 0, profile->n_threads);
}

guint8 *
hw_idle_dup_thread_mask (const HwProfile *profile, const HwQuery *query)
{
  guint8 *mask = hw_query_dup_thread_mask (query, profile);
  g_autofree guint8 *idle = query->hide_idle ? hw_idle_dup_threads (profile, query) : NULL;

  for (guint32 i = 0; idle != NULL && i < profile->n_threads; i++)
    mask[i] &= !idle[i];
  return mask;
}
