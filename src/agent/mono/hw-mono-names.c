#include "agent/mono/hw-mono-names.h"

#include "agent/core/hw-arch.h"
#include "agent/mono/hw-mono.h"

#include <pthread.h>
#include <string.h>

#define TABLE_TYPE_DEF 0x02
#define TABLE_METHOD_DEF 0x06
#define MAX_TYPE_NESTING 16

static const char dynamic_methods[] = "Dynamic methods";

static void
append_part (char name[HW_MONO_MAX_NAME], const char *text, size_t length)
{
  size_t used = hw_text_length (name);

  if (length > HW_MONO_MAX_NAME - 1 - used)
    length = HW_MONO_MAX_NAME - 1 - used;
  memcpy (name + used, text, length);
  name[used + length] = '\0';
}

void
hw_mono_append (char name[HW_MONO_MAX_NAME], const char *text)
{
  if (text != NULL)
    append_part (name, text, hw_text_length (text));
}

/* Returns what follows @prefix, or all of @text if it starts otherwise. */
static const char *
skip (const char *text, const char *prefix)
{
  size_t length = hw_text_length (prefix);

  return strncmp (text, prefix, length) == 0 ? text + length : text;
}

/* The text gives the first three fields as numbers, which are little-endian in the file. */
static bool
parse_guid (const char *text, uint8_t bytes[HW_MVID_SIZE])
{
  static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
  size_t n_digits = 0;

  for (; text != NULL && *text != '\0' && n_digits < 2 * sizeof order; text++) {
    if (*text != '-') {
      uint8_t *byte = &bytes[order[n_digits++ / 2]];

      *byte = (uint8_t) (*byte << 4 | (*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10));
    }
  }
  return n_digits == 2 * sizeof order;
}

/* One that was emitted, or loaded from bytes, has a made-up name instead. */
static bool
has_file (MonoImage *image)
{
  const char *path = hw_mono.image_get_filename (image);

  return path != NULL && path[0] == '/' && strstr (path, "/data-0x") == NULL;
}

static uint32_t
announce_image (MonoImage *image)
{
  uint32_t number = hw_managed_find (HW_MANAGED_ASSEMBLY, (uintptr_t) image);
  uint8_t mvid[HW_MVID_SIZE] = { 0 };
  const char *name;

  if (number != 0)
    return number;
  if (has_file (image) && parse_guid (hw_mono.image_get_guid (image), mvid))
    return hw_managed_announce_assembly ((uintptr_t) image, hw_mono.image_get_filename (image),
                                         mvid);

  name = hw_mono.image_get_name (image);
  return hw_managed_announce_assembly ((uintptr_t) image, name != NULL ? name : "", NULL);
}

static uint32_t
announce_dynamic_methods (void)
{
  uintptr_t key = (uintptr_t) dynamic_methods;
  uint32_t number = hw_managed_find (HW_MANAGED_ASSEMBLY, key);

  return number != 0 ? number : hw_managed_announce_assembly (key, dynamic_methods, NULL);
}

typedef enum {
  METHOD_DECLARED,
  METHOD_DYNAMIC,
  METHOD_WRAPPER,
} MethodKind;

/* Mono writes "(wrapper KIND) Namespace.Outer/Inner:Method", and puts what belongs to no class in
 * one of two. */
static MethodKind
write_name (MonoMethod *method, char name[HW_MONO_MAX_NAME])
{
  char *full = hw_mono.method_full_name (method, false);
  const char *wrapper = skip (full, "(wrapper ");
  const char *wrapper_end = wrapper != full ? strstr (wrapper, ") ") : NULL;
  MethodKind kind = METHOD_DECLARED;

  name[0] = '\0';
  if (wrapper_end != NULL) {
    kind = skip (wrapper, "dynamic-method") != wrapper ? METHOD_DYNAMIC : METHOD_WRAPPER;
    hw_mono_append (name, skip (skip (wrapper_end + 2, "object:"), "<Module>:"));
  } else {
    hw_mono_append (name, full);
  }
  for (char *c = name; *c != '\0'; c++) {
    if (*c == ':' || *c == '/')
      *c = '.';
  }
  if (kind == METHOD_WRAPPER) {
    hw_mono_append (name, " [");
    append_part (name, wrapper, wrapper_end - wrapper);
    hw_mono_append (name, "]");
  }
  hw_mono.free (full);
  return kind;
}

void
hw_mono_name_method (MonoMethod *method, char name[HW_MONO_MAX_NAME])
{
  write_name (method, name);
}

static uint32_t
announce_instance (MonoMethod *method, uint32_t assembly, uint32_t token)
{
  const MonoGenericContext *context = hw_mono.method_get_context (method);
  uint32_t arguments[2 * HW_MAX_TYPE_ARGUMENTS], n_arguments = 0;

  for (unsigned i = 0; context != NULL && i < 2; i++) {
    const MonoGenericInst *list = i == 0 ? context->class_inst : context->method_inst;

    for (unsigned k = 0; list != NULL && k < list->type_argc && k < HW_MAX_TYPE_ARGUMENTS; k++)
      arguments[n_arguments++] =
          hw_mono_announce_class (hw_mono.class_from_mono_type (list->type_argv[k]));
  }
  return hw_managed_announce_instance ((uintptr_t) method, assembly, token, arguments, n_arguments);
}

uint32_t
hw_mono_announce_method (MonoMethod *method)
{
  uintptr_t key = (uintptr_t) method;
  uint32_t number = hw_managed_find (HW_MANAGED_METHOD, key);
  char name[HW_MONO_MAX_NAME];
  uint32_t token, assembly;
  MonoImage *image;
  MethodKind kind;

  if (number != 0)
    return number;

  token = hw_mono.method_get_token (method);
  image = hw_mono.class_get_image (hw_mono.method_get_class (method));
  if (token >> 24 == TABLE_METHOD_DEF && has_file (image)) {
    assembly = announce_image (image);
    return assembly != 0 ? announce_instance (method, assembly, token) : 0;
  }

  kind = write_name (method, name);
  assembly = kind == METHOD_DECLARED  ? announce_image (image)
             : kind == METHOD_DYNAMIC ? announce_dynamic_methods ()
                                      : 0;
  return hw_managed_announce_method (key, assembly, 0, name);
}

/* An array's element, or a generic class's arguments. Returns NULL past the last. */
static MonoClass *
get_argument (MonoClass *klass, uint32_t index)
{
  const MonoGenericContext *context;

  if (hw_mono.class_get_rank (klass) > 0)
    return index == 0 ? hw_mono.class_get_element_class (klass) : NULL;

  context = hw_mono.class_get_context (klass);
  if (context == NULL || context->class_inst == NULL || index >= context->class_inst->type_argc)
    return NULL;
  return hw_mono.class_from_mono_type (context->class_inst->type_argv[index]);
}

static uint32_t
announce_class_by_name (MonoClass *klass)
{
  char *name = hw_mono.type_get_name (hw_mono.class_get_type (klass));
  uint32_t number = hw_managed_announce_type ((uintptr_t) klass, &(HwManagedType){ .name = name });

  hw_mono.free (name);
  return number;
}

/* Returns 0 and sets @missing if one of its arguments must be announced first. */
static uint32_t
try_class (MonoClass *klass, MonoClass **missing)
{
  uint32_t arguments[HW_MAX_TYPE_ARGUMENTS];
  HwManagedType type = { .rank = hw_mono.class_get_rank (klass), .arguments = arguments };
  MonoImage *image = hw_mono.class_get_image (klass);
  MonoClass *argument;

  if (type.rank == 0) {
    type.token = hw_mono.class_get_type_token (klass);
    if (type.token >> 24 != TABLE_TYPE_DEF || !has_file (image))
      return announce_class_by_name (klass);
    type.assembly = announce_image (image);
  }

  while ((argument = get_argument (klass, type.n_arguments)) != NULL) {
    if (type.n_arguments == HW_MAX_TYPE_ARGUMENTS)
      return announce_class_by_name (klass);
    arguments[type.n_arguments] = hw_managed_find (HW_MANAGED_TYPE, (uintptr_t) argument);
    if (arguments[type.n_arguments++] == 0) {
      *missing = argument;
      return 0;
    }
  }
  return hw_managed_announce_type ((uintptr_t) klass, &type);
}

uint32_t
hw_mono_announce_class (MonoClass *klass)
{
  uint32_t number = hw_managed_find (HW_MANAGED_TYPE, (uintptr_t) klass);
  MonoClass *waiting[MAX_TYPE_NESTING];
  size_t n_waiting = 1;

  if (number != 0)
    return number;

  waiting[0] = klass;
  /* The count of tries ends the loop even if what was announced is not kept. */
  for (unsigned i = 0; i < MAX_TYPE_NESTING * HW_MAX_TYPE_ARGUMENTS; i++) {
    MonoClass *missing = NULL;

    number = try_class (waiting[n_waiting - 1], &missing);
    if (missing == NULL && (number == 0 || --n_waiting == 0))
      return number;
    if (missing != NULL && n_waiting == MAX_TYPE_NESTING)
      break;
    if (missing != NULL)
      waiting[n_waiting++] = missing;
  }
  return announce_class_by_name (klass);
}

static void
on_method_free (MonoProfiler *profiler, MonoMethod *method)
{
  hw_managed_forget (HW_MANAGED_METHOD, (uintptr_t) method);
}

/* Mono does not say which methods and classes went with it. */
static void
on_image_unloaded (MonoProfiler *profiler, MonoImage *image)
{
  hw_managed_forget (HW_MANAGED_ASSEMBLY, (uintptr_t) image);
  hw_managed_forget_all (HW_MANAGED_METHOD);
  hw_managed_forget_all (HW_MANAGED_TYPE);
}

/* Any thread may name a running one. The kernel makes a CPU clock's id of the thread's own. */
static void
on_thread_name (MonoProfiler *profiler, uintptr_t thread, const char *name)
{
  clockid_t clock;

  if (thread != 0 && name != NULL && pthread_getcpuclockid ((pthread_t) thread, &clock) == 0)
    hw_managed_name_thread (~(clock >> 3), name);
}

void
hw_mono_names_start (MonoProfilerHandle handle, const HwLink *link)
{
  hw_mono_on (handle, method_free, on_method_free);
  hw_mono_on (handle, image_unloaded, on_image_unloaded);
  hw_mono_on (handle, thread_name, on_thread_name);
}
