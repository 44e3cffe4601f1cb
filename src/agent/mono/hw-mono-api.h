/* The part of Mono's embedding and profiler interface that the agent uses. It is looked up in the
 * running program, so that building needs no Mono. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct _MonoAssembly MonoAssembly;
typedef struct _MonoClass MonoClass;
typedef struct _MonoClassField MonoClassField;
typedef struct _MonoDomain MonoDomain;
typedef struct _MonoImage MonoImage;
typedef struct _MonoJitInfo MonoJitInfo;
typedef struct _MonoMethod MonoMethod;
typedef struct _MonoObject MonoObject;
typedef struct _MonoProfiler MonoProfiler;
typedef struct _MonoProfilerDesc *MonoProfilerHandle;
typedef struct _MonoType MonoType;
typedef struct _MonoVTable MonoVTable;

typedef struct {
  uint32_t id;
  uint32_t type_argc : 22;
  MonoType *type_argv[];
} MonoGenericInst;

typedef struct {
  MonoGenericInst *class_inst;
  MonoGenericInst *method_inst;
} MonoGenericContext;

typedef struct {
  uint32_t il_offset;
  uint32_t native_offset;
} MonoDebugLineNumberEntry;

/* Only its beginning. */
typedef struct {
  const uint8_t *code_start;
  uint32_t code_size;
  uint32_t prologue_end;
  uint32_t epilogue_begin;
  const uint8_t *wrapper_addr;
  uint32_t num_line_numbers;
  MonoDebugLineNumberEntry *line_numbers;
} MonoDebugMethodJitInfo;

/* X (result, name without "mono_", parameters) */
#define HW_MONO_FUNCTIONS(X)                                                                       \
  X (MonoImage *, assembly_get_image, (MonoAssembly *) )                                           \
  X (MonoClass *, class_from_mono_type, (MonoType *) )                                             \
  X (MonoGenericContext *, class_get_context, (MonoClass *) )                                      \
  X (MonoClass *, class_get_element_class, (MonoClass *) )                                         \
  X (MonoClassField *, class_get_fields, (MonoClass *, void **) )                                  \
  X (MonoImage *, class_get_image, (MonoClass *) )                                                 \
  X (const char *, class_get_name, (MonoClass *) )                                                 \
  X (const char *, class_get_namespace, (MonoClass *) )                                            \
  X (int64_t, gc_get_heap_size, (void) )                                                           \
  X (int, class_get_rank, (MonoClass *) )                                                          \
  X (MonoType *, class_get_type, (MonoClass *) )                                                   \
  X (uint32_t, class_get_type_token, (MonoClass *) )                                               \
  X (int32_t, debug_enabled, (void) )                                                              \
  X (MonoDebugMethodJitInfo *, debug_find_method, (MonoMethod *, MonoDomain *) )                   \
  X (void, debug_free_method_jit_info, (MonoDebugMethodJitInfo *) )                                \
  X (MonoDomain *, domain_get, (void) )                                                            \
  X (const char *, domain_get_friendly_name, (MonoDomain *) )                                      \
  X (uint32_t, field_get_flags, (MonoClassField *) )                                               \
  X (const char *, field_get_name, (MonoClassField *) )                                            \
  X (uint32_t, field_get_offset, (MonoClassField *) )                                              \
  X (MonoType *, field_get_type, (MonoClassField *) )                                              \
  X (void, free, (void *) )                                                                        \
  X (char *, get_runtime_build_info, (void) )                                                      \
  X (const char *, image_get_filename, (MonoImage *) )                                             \
  X (const char *, image_get_guid, (MonoImage *) )                                                 \
  X (const char *, image_get_name, (MonoImage *) )                                                 \
  X (int, jit_info_get_code_size, (MonoJitInfo *) )                                                \
  X (void *, jit_info_get_code_start, (MonoJitInfo *) )                                            \
  X (MonoMethod *, jit_info_get_method, (MonoJitInfo *) )                                          \
  X (MonoJitInfo *, jit_info_table_find, (MonoDomain *, void *) )                                  \
  X (char *, method_full_name, (MonoMethod *, int32_t))                                            \
  X (MonoClass *, method_get_class, (MonoMethod *) )                                               \
  X (MonoGenericContext *, method_get_context, (MonoMethod *) )                                    \
  X (uint32_t, method_get_token, (MonoMethod *) )                                                  \
  X (MonoClass *, object_get_class, (MonoObject *) )                                               \
  X (MonoProfilerHandle, profiler_create, (MonoProfiler *) )                                       \
  X (int, type_size, (MonoType *, int *) )                                                         \
  X (MonoClass *, vtable_class, (MonoVTable *) )                                                   \
  X (char *, type_get_name, (MonoType *) )

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration */
#define HW_MONO_MEMBER(Result, name, parameters) Result (*name) parameters;
  HW_MONO_FUNCTIONS (HW_MONO_MEMBER)
#undef HW_MONO_MEMBER
} HwMonoApi;

/* All there by the time any part starts. */
extern HwMonoApi hw_mono;

/* Fails if this Mono lacks any of them. */
bool hw_mono_api_load (void);

/* Returns any other function by its whole name, or NULL. Not for a signal handler. */
void *hw_mono_find (const char *name);

/* Sets the callback for an event as mono/metadata/profiler-events.h names it, such as jit_done. Its
 * first parameter is a MonoProfiler *. Returns false if this Mono has no such event. */
#define hw_mono_on(handle, event, callback)                                                        \
  hw_mono_set_callback ((handle), "mono_profiler_set_" #event "_callback",                         \
                        (void (*) (void)) (callback))
bool hw_mono_set_callback (MonoProfilerHandle handle, const char *setter, void (*callback) (void));
