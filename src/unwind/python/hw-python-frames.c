#include "unwind/python/hw-python-frames.h"

/* From this owner on, a frame lies on the native stack and has no code of the program's. */
#define FIRST_NATIVE_OWNER 3
/* From 3.14, the low bits of a reference say how it is counted. */
#define TAG_BITS 7
#define UNIT_SIZE 2
#define THREAD_SIZE 512 /* no PyThreadState that has a _PyCFrame is larger */

/* Returns whether @address is new. A ring is noticed within three times its length, since the
 * address at each power of two is kept. */
static bool
step (HwPythonTrail *trail, uint64_t address)
{
  if (address == trail->kept || trail->length >= HW_PYTHON_MAX_FRAMES)
    return false;
  trail->length++;
  if ((trail->length & (trail->length - 1)) == 0)
    trail->kept = address;
  return true;
}

static bool
lose (HwPythonFrames *self)
{
  self->is_lost = true;
  self->next = 0;
  return false;
}

static const uint8_t *
get_frame (HwPythonFrames *self, uint64_t address)
{
  const HwPythonLayout *layout = self->python->layout;
  size_t size = layout->frame.owner != 0 ? layout->frame.owner + 1u : layout->frame.position + 8u;

  return address % 8 == 0 ? self->memory->get (self->memory, address, size) : NULL;
}

static bool
is_native (const HwPythonLayout *layout, const uint8_t *frame)
{
  return layout->frame.owner != 0 && frame[layout->frame.owner] >= FIRST_NATIVE_OWNER;
}

/* The last _PyCFrame of a thread is part of its state, and stands for no call. 3.10 does not set
 * its link. */
static uint64_t
get_outer_call (HwPythonFrames *self, uint64_t call)
{
  if (call - self->thread < THREAD_SIZE)
    return 0;
  return hw_python_read64 (self->memory, call + self->python->layout->call.caller);
}

static void
enter_call (HwPythonFrames *self, uint64_t call)
{
  const HwPythonLayout *layout = self->python->layout;

  self->outer_call = get_outer_call (self, call);
  self->anchor = self->outer_call != 0 && step (&self->calls, call) ? call : 0;
  if (layout->thread.frame == 0)
    self->outer_frame = hw_python_read64 (self->memory, self->outer_call + layout->call.frame);
}

/* In 3.10 every frame has a call of its own, but nothing links the two. A call is listed a moment
 * before its frame, so they are paired from the outer end. */
static void
pair_calls (HwPythonFrames *self)
{
  const HwPythonLayout *layout = self->python->layout;
  HwPythonTrail frames = { 0 }, calls = { 0 };

  for (uint64_t frame = self->next; frame != 0 && step (&frames, frame);)
    frame = hw_python_read64 (self->memory, frame + layout->frame.caller);
  for (uint64_t call = self->outer_call; call != 0 && step (&calls, call);)
    call = get_outer_call (self, call);

  for (; calls.length > frames.length; calls.length--)
    enter_call (self, self->outer_call);
  self->n_spare = frames.length - calls.length;
}

/* In 3.11 and 3.12 a call is listed a moment before it notes its frame, and until then holds
 * whatever was on the stack. That does not lead to the frames of the call before. */
static void
skip_unready_call (HwPythonFrames *self)
{
  HwPythonTrail trail = { 0 };
  uint64_t frame = self->next;

  if (self->outer_frame == 0)
    return;
  while (frame != 0 && frame != self->outer_frame && step (&trail, frame))
    frame = hw_python_read64 (self->memory, frame + self->python->layout->frame.caller);
  if (frame != self->outer_frame)
    self->next = self->outer_frame;
}

void
hw_python_frames_init (HwPythonFrames *self, const HwPython *python, HwPythonMemory *memory,
                       uint64_t thread)
{
  const HwPythonLayout *layout = python->layout;
  uint64_t call = 0;

  *self = (HwPythonFrames){ python, memory, .thread = thread };
  if (layout->thread.call != 0) {
    call = hw_python_read64 (memory, thread + layout->thread.call);
    enter_call (self, call);
  }
  self->next = hw_python_read64 (memory, layout->thread.frame != 0 ? thread + layout->thread.frame
                                                                   : call + layout->call.frame);
  if (layout->thread.call != 0 && layout->thread.frame != 0)
    pair_calls (self);
  else if (layout->thread.call != 0)
    skip_unready_call (self);
}

static uint64_t
find_native_frame (HwPythonFrames *self)
{
  const HwPythonLayout *layout = self->python->layout;
  uint64_t address = self->next;
  const uint8_t *frame;

  for (HwPythonTrail trail = { 0 };
       step (&trail, address) && (frame = get_frame (self, address)) != NULL;) {
    if (is_native (layout, frame))
      return address;
    address = hw_python_load64 (frame + layout->frame.caller);
  }
  return 0;
}

/* Returns that of the next frame, or 0. */
static uint64_t
find_anchor (HwPythonFrames *self)
{
  const HwPythonLayout *layout = self->python->layout;
  uint64_t anchor = self->anchor;

  if (layout->thread.call == 0)
    return anchor != 0 ? anchor : (self->anchor = find_native_frame (self));

  if (layout->thread.frame == 0) {
    while (self->anchor != 0 && self->next == self->outer_frame)
      enter_call (self, self->outer_call);
    return self->anchor;
  }

  if (self->n_spare > 0)
    self->n_spare--;
  else
    enter_call (self, self->outer_call);
  return anchor;
}

bool
hw_python_frames_next (HwPythonFrames *self, HwPythonFrame *frame)
{
  const HwPythonLayout *layout = self->python->layout;

  while (self->next != 0) {
    const uint8_t *bytes = get_frame (self, self->next);
    bool is_shown = bytes != NULL && !is_native (layout, bytes);

    if (bytes == NULL || !step (&self->frames, self->next))
      return lose (self);

    if (is_shown) {
      *frame = (HwPythonFrame){
        .address = self->next,
        .code = hw_python_load64 (bytes + layout->frame.code) & ~(uint64_t) TAG_BITS,
        .position = hw_python_load64 (bytes + layout->frame.position),
      };
      if ((frame->anchor = find_anchor (self)) == 0)
        return lose (self);
    } else if (layout->thread.call == 0) {
      self->anchor = 0;
    }
    self->next = hw_python_load64 (bytes + layout->frame.caller);
    if (is_shown)
      return true;
  }

  /* The list has ended before the frames of an outer call. */
  self->is_lost |= self->outer_frame != 0;
  return false;
}

HwPythonFrameState
hw_python_frame_locate (const HwPythonFrame *self, const HwPython *python, const HwPythonCode *code,
                        uint32_t *position)
{
  unsigned bytecode = python->layout->code.bytecode;
  int64_t index = (int32_t) self->position;

  if (bytecode != 0) {
    index = (int64_t) (self->position - code->address - bytecode) / UNIT_SIZE;
    if (index < -1 || index > (int64_t) code->length)
      return HW_PYTHON_FRAME_WRONG;
    if (index < code->first_traceable)
      return HW_PYTHON_FRAME_HIDDEN;
  }
  *position = index < 0 ? 0 : index < HW_PYTHON_NO_POSITION ? index : HW_PYTHON_NO_POSITION;
  return HW_PYTHON_FRAME_SHOWN;
}
