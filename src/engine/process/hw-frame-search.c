#include "engine/process/hw-frame-search.h"

#include "engine/symbols/native/hw-elf.h"
#include "unwind/hw-code-analysis.h"
#include "unwind/hw-hook.h"

/* Only 64-bit code is searched. */
#define WORD 8
#define MAX_TRIES 64
/* A larger one would hold up the recorder. */
#define MAX_SEGMENT_SIZE ((guint64) 16 * 1024 * 1024)

/* What the code says of the frame at one return address. */
typedef struct {
  HwFrameWord key;
  gboolean is_measured;
  HwFrameSize size;
  gint64 entry;            /* the function's start, less the return address */
  gboolean is_only_called; /* looked into only if the size varies */
} Site;

struct _HwFrameSearch {
  GHashTable *sites; /* Site, by key */
};

/* One search. */
typedef struct {
  HwBlockedWalk *walk;
  const HwUnwindTarget *target;
  HwAddressSpace *space;
  const Site *site;
  guint64 address; /* the frame's own return address */
  guint64 sp;
  const HwCodeAnalysis *analysis;
  gsize depth; /* its place among the walk's frames */
} Search;

HwFrameSearch *
hw_frame_search_new (void)
{
  HwFrameSearch *self = g_new (HwFrameSearch, 1);

  self->sites = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  return self;
}

void
hw_frame_search_free (HwFrameSearch *self)
{
  g_hash_table_unref (self->sites);
  g_free (self);
}

static gboolean
measure (Site *site, const Search *search, HwCodeRange function)
{
  site->entry = (gint64) (function.start - search->address);
  return site->is_measured = search->analysis->measure_frame (&site->size, search->target, function,
                                                              search->address);
}

/* Whether @file, loaded with @bias, enters the function at @address by direct calls alone. It does
 * not if it exports the function, takes its address or jumps to it. This reads all of @file, and
 * gives FALSE for a very large one. */
static gboolean
is_only_called (const Search *search, HwElf *file, guint64 bias, guint64 address)
{
  guint64 start = address - bias;
  /* Code at a fixed address may hold it in 32 bits. */
  gsize address_size = file->header.e_type == ET_EXEC ? 4 : WORD;
  GElf_Phdr segment;

  if (start == file->header.e_entry)
    return FALSE;

  for (int i = 0; gelf_getphdr (file->elf, i, &segment) != NULL; i++) {
    HwUnwindView view = { bias + segment.p_vaddr, bias + segment.p_vaddr + segment.p_filesz };

    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_filesz > MAX_SEGMENT_SIZE || segment.p_offset > file->image->size ||
        segment.p_filesz > file->image->size - segment.p_offset || view.end < view.start)
      return FALSE;

    /* This finds it in a table of pointers, a relocation or the exported symbols. */
    view.bytes = file->image->data + segment.p_offset;
    if (memmem (view.bytes, segment.p_filesz, &start, address_size) != NULL ||
        ((segment.p_flags & PF_X) != 0 &&
         search->analysis->refers_to (search->target, &view, address)))
      return FALSE;
  }
  return TRUE;
}

static const Site *
intern_site (HwFrameSearch *self, const Search *search, const HwUnwindModule *module)
{
  HwFrameWord key = hw_frame_word (module->id, search->address - module->bias);
  Site *site = g_hash_table_lookup (self->sites, &key);
  HwCodeRange function;
  HwElf *file;

  if (site != NULL)
    return site;

  site = g_new0 (Site, 1);
  site->key = key;
  g_hash_table_insert (self->sites, &site->key, site);

  /* A cold part has no prologue, and its unwind entry follows that of its function. */
  if (hw_code_range_find (&function, search->target, search->address - 1) &&
      !measure (site, search, function) &&
      hw_code_range_find_previous (&function, search->target, search->address - 1))
    measure (site, search, function);

  file = hw_address_space_get_file (search->space, module);
  if (site->is_measured && site->size.least != site->size.most && file != NULL)
    site->is_only_called =
        is_only_called (search, file, module->bias, search->address + site->entry);
  return site;
}

/* Whether the call that returns to @address can be the one that the frame at @pc is in. */
static gboolean
can_be_caller (const Search *self, guint64 address, guint64 pc)
{
  guint64 callee = self->analysis->get_callee (self->target, address);
  HwCodeRange function;

  return callee == 0 || !hw_code_range_find (&function, self->target, pc) ||
         self->analysis->can_reach (self->target, callee, function);
}

static guint64
get_return_address (const Search *self, guint64 fp)
{
  const HwUnwindView *stack = &self->target->stack;
  guint64 at = fp + (guint64) self->target->arch->frame_record.return_address;

  return hw_view_holds (stack, at, WORD) ? hw_load_word (hw_view_at (stack, at), WORD) : 0;
}

static gboolean
can_be_link (const Search *self, guint64 fp)
{
  guint64 address = get_return_address (self, fp);
  HwUnwindFrame frame = { .arch = self->target->arch, .target = self->target };

  if (!hw_can_be_code (address) || hw_site_classify (&frame, address) < HW_SITE_CALL)
    return FALSE;
  if (self->site->is_only_called)
    return self->analysis->get_callee (self->target, address) == self->address + self->site->entry;
  return can_be_caller (self, address, self->address - 1);
}

/* A stale chain joins the live one where a later call has replaced a return address, and that call
 * seldom leads to the frame below it. */
static gboolean
has_sound_chain (const Search *self)
{
  const HwBlockedWalk *walk = self->walk;

  /* An outermost frame calls the C library's start-up code, and never the program's. */
  if (walk->complete && walk->n_frames == self->depth + 2 &&
      hw_frame_word_module (walk->frames[self->depth]) !=
          hw_frame_word_module (walk->frames[self->depth + 1]))
    return FALSE;
  if (!walk->complete && walk->n_frames < walk->max_frames)
    return FALSE;

  for (gsize i = self->depth + 1; i + 1 < walk->n_frames; i++) {
    if (!can_be_caller (self, hw_address_space_find_address (self->space, walk->frames[i + 1]) + 1,
                        hw_address_space_find_address (self->space, walk->frames[i])))
      return FALSE;
  }
  return TRUE;
}

/* Returns 0 unless exactly one place can hold the link. */
static guint64
find_only_link (const Search *self)
{
  const HwFrameSize *size = &self->site->size;
  guint64 last = MIN (self->sp + size->most, self->target->stack.end);
  guint64 found = 0;
  guint n_tries = 0;

  for (guint64 fp = self->sp + size->least; fp <= last; fp += WORD) {
    if (!can_be_link (self, fp))
      continue;
    if (++n_tries > MAX_TRIES)
      return 0;

    hw_blocked_walk_run_with (self->walk, fp);
    if (!has_sound_chain (self))
      continue;
    if (found != 0)
      return 0;
    found = fp;
    /* What lies beyond the outermost frame is not this thread's stack. */
    if (self->walk->complete)
      last = MIN (last, self->walk->last_sp);
  }
  return found;
}

static guint64
find_link (const Search *self)
{
  guint64 fp = self->sp + self->site->size.least;

  if (self->site->size.least != self->site->size.most)
    return find_only_link (self);
  return can_be_link (self, fp) ? fp : 0;
}

void
hw_frame_search_run (HwFrameSearch *self, HwBlockedWalk *walk, HwAddressSpace *space)
{
  Search search = { walk, &walk->target, space, NULL, walk->last_pc + 1 };
  const HwUnwindModule *module;
  const HwCode *method;
  Site of_method = { 0 };
  guint64 fp;

  search.analysis = hw_code_analysis_for_arch (walk->target.arch);
  if (search.analysis == NULL || !hw_blocked_walk_lacks_frame_pointer (walk))
    return;

  search.sp = walk->last_sp;
  search.depth = walk->n_frames - 1;
  search.site = &of_method;
  if ((method = hw_blocked_walk_find_code (walk, walk->last_pc)) != NULL)
    measure (&of_method, &search, (HwCodeRange){ method->start, method->start + method->size });
  else if ((module = walk->target.find_module (walk->target.data, walk->last_pc)) != NULL)
    search.site = intern_site (self, &search, module);
  if (!search.site->is_measured)
    return;

  /* The tries have overwritten the frames that are certain. */
  if ((fp = find_link (&search)) != 0)
    hw_blocked_walk_run_with (walk, fp);
  else
    hw_blocked_walk_run (walk);
}
