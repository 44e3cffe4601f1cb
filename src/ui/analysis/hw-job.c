#include "ui/analysis/hw-job.h"

struct _HwJob {
  HwJobFunc func;
  GDestroyNotify free_result;
  HwJobDone done; /* NULL once the owner has let go */
  gpointer user_data;

  HwJobRequest *waiting;
  HwJobRequest *running;
  GCancellable *cancellable;
  HwJobRequest *answered;
  gpointer result;
  GError *error;
};

static HwJobRequest *
request_copy (const HwJobRequest *request)
{
  HwJobRequest *copy = g_memdup2 (request, sizeof *request);

  copy->profile = hw_profile_ref (request->profile);
  copy->baseline = request->baseline ? hw_profile_ref (request->baseline) : NULL;
  copy->query = request->query ? hw_query_copy (request->query) : NULL;
  copy->search = request->search ? hw_search_ref (request->search) : NULL;
  copy->function = request->function ? hw_key_copy (request->function) : NULL;
  copy->tree = request->tree ? hw_call_tree_ref (request->tree) : NULL;
  copy->diff = request->diff ? hw_diff_ref (request->diff) : NULL;
  copy->sums = request->sums ? hw_stack_sums_ref (request->sums) : NULL;
  copy->timeline = request->timeline ? hw_timeline_ref (request->timeline) : NULL;
  copy->disassembly = request->disassembly ? hw_disassembly_ref (request->disassembly) : NULL;
  return copy;
}

static void
request_free (HwJobRequest *request)
{
  g_clear_pointer (&request->profile, hw_profile_unref);
  g_clear_pointer (&request->baseline, hw_profile_unref);
  g_clear_pointer (&request->query, hw_query_free);
  g_clear_pointer (&request->search, hw_search_unref);
  g_clear_pointer (&request->function, hw_key_free);
  g_clear_pointer (&request->tree, hw_call_tree_unref);
  g_clear_pointer (&request->diff, hw_diff_unref);
  g_clear_pointer (&request->sums, hw_stack_sums_unref);
  g_clear_pointer (&request->timeline, hw_timeline_unref);
  g_clear_pointer (&request->disassembly, hw_disassembly_unref);
  g_free (request);
}

static gboolean
same_question (const HwJobRequest *a, const HwJobRequest *b)
{
  return a->baseline == b->baseline && a->search == b->search && a->thread == b->thread &&
         a->snapshot == b->snapshot && a->since == b->since && a->normalise == b->normalise &&
         a->outline == b->outline && hw_key_equal (a->function, b->function) &&
         (a->query && b->query ? hw_query_equal (a->query, b->query) : a->query == b->query);
}

static void
clear_answer (HwJob *self)
{
  g_clear_pointer (&self->answered, request_free);
  g_clear_pointer (&self->result, self->free_result);
  g_clear_error (&self->error);
}

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const HwJob *self = data;
  GError *error = NULL;
  gpointer result = self->func (self->running, cancellable, &error);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, result, result ? self->free_result : NULL);
}

static void finished (GObject *source, GAsyncResult *task, gpointer data);

static void
start_waiting (HwJob *self)
{
  g_autoptr (GTask) task = NULL;

  if (self->running != NULL || self->waiting == NULL)
    return;

  self->running = g_steal_pointer (&self->waiting);
  self->cancellable = g_cancellable_new ();
  task = g_task_new (NULL, self->cancellable, finished, self);
  g_task_set_task_data (task, self, NULL);
  g_task_run_in_thread (task, work);
}

static void
finished (GObject *source, GAsyncResult *task, gpointer data)
{
  HwJob *self = data;
  gboolean has_result = !g_cancellable_is_cancelled (self->cancellable);

  if (has_result) {
    clear_answer (self);
    self->answered = g_steal_pointer (&self->running);
    self->result = g_task_propagate_pointer (G_TASK (task), &self->error);
  }
  g_clear_pointer (&self->running, request_free);
  g_clear_object (&self->cancellable);

  if (self->done == NULL) {
    g_free (self);
    return;
  }
  start_waiting (self);
  self->done (self, has_result, self->user_data);
}

HwJob *
hw_job_new (HwJobFunc func, GDestroyNotify free_result, HwJobDone done, gpointer user_data)
{
  HwJob *self = g_new (HwJob, 1);

  *self = (HwJob){ func, free_result, done, user_data };
  return self;
}

void
hw_job_free (HwJob *self)
{
  clear_answer (self);
  g_clear_pointer (&self->waiting, request_free);
  self->done = NULL;
  if (self->running != NULL)
    g_cancellable_cancel (self->cancellable);
  else
    g_free (self);
}

void
hw_job_submit (HwJob *self, const HwJobRequest *request, gboolean urgent)
{
  const HwJobRequest *last = self->waiting ? self->waiting : self->running;

  if (last == NULL)
    last = self->answered;
  if (last != NULL && same_question (last, request)) {
    if (last->profile == request->profile)
      return;
    urgent = FALSE;
  }

  g_clear_pointer (&self->waiting, request_free);
  self->waiting = request_copy (request);
  if (urgent && self->running != NULL)
    g_cancellable_cancel (self->cancellable);
  start_waiting (self);
}

gboolean
hw_job_is_busy (HwJob *self)
{
  return self->running != NULL;
}

gboolean
hw_job_is_current (HwJob *self)
{
  const HwJobRequest *last = self->waiting ? self->waiting : self->running;

  return last == NULL || (self->answered != NULL && same_question (last, self->answered));
}

gpointer
hw_job_get_result (HwJob *self)
{
  return self->result;
}

const GError *
hw_job_get_error (HwJob *self)
{
  return self->error;
}

const HwJobRequest *
hw_job_get_answered (HwJob *self)
{
  return self->answered;
}
