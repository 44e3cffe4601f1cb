/* The slots of CoreCLR's COM interfaces that the agent calls, numbered as in corprof.idl and cor.h.
 * To use another, add a line. The runtime's documents say which thread may call what. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t HwClrResult; /* negative for a failure */
typedef uintptr_t HwClrId;   /* a FunctionID, ClassID, ModuleID, ThreadID, ObjectID… */
typedef uint16_t HwClrChar;  /* UTF-16 */

/* Why the runtime is being suspended. */
#define HW_CLR_SUSPEND_FOR_GC 1
#define HW_CLR_SUSPEND_FOR_GC_PREP 7

typedef struct {
  void (*const *slots) (void);
} HwClrObject;

typedef struct {
  uint32_t first;
  uint16_t second;
  uint16_t third;
  uint8_t rest[8];
} HwClrGuid;

typedef struct {
  uintptr_t start;
  size_t size;
} HwClrCodeInfo;

typedef struct {
  int32_t il_offset;
  uint32_t native_start;
  uint32_t native_end;
} HwClrMapEntry;

typedef struct {
  uint32_t old_offset;
  uint32_t new_offset;
  int32_t is_accurate;
} HwClrIlMapEntry;

typedef struct {
  HwClrId module;
  uint32_t token;
} HwClrMethod;

typedef struct {
  uint32_t generation;
  uintptr_t start;
  uintptr_t length;
  uintptr_t reserved_length;
} HwClrGenerationRange;

typedef struct {
  const HwClrChar *name;
  uint64_t keywords;
  uint32_t level;
  const HwClrChar *filter;
} HwClrProviderConfig;

/* Anything but 0 ends the walk. */
typedef HwClrResult (*HwClrFrameFunc) (HwClrId function, uintptr_t ip, uintptr_t frame,
                                       uint32_t context_size, uint8_t *context, void *data);

/* COR_PRF_MONITOR, with COR_PRF_HIGH_MONITOR in the upper half. */
#define HW_CLR_MONITOR_CLASS_LOADS UINT64_C (0x2)
#define HW_CLR_MONITOR_MODULE_LOADS UINT64_C (0x4)
#define HW_CLR_MONITOR_ASSEMBLY_LOADS UINT64_C (0x8)
#define HW_CLR_MONITOR_APPDOMAIN_LOADS UINT64_C (0x10)
#define HW_CLR_MONITOR_JIT_COMPILATION UINT64_C (0x20)
#define HW_CLR_MONITOR_EXCEPTIONS UINT64_C (0x40)
#define HW_CLR_MONITOR_THREADS UINT64_C (0x200)
#define HW_CLR_MONITOR_CODE_TRANSITIONS UINT64_C (0x800)
#define HW_CLR_MONITOR_ENTER_LEAVE UINT64_C (0x1000)
#define HW_CLR_MONITOR_SUSPENDS UINT64_C (0x10000)
#define HW_CLR_MONITOR_CACHE_SEARCHES UINT64_C (0x20000)
#define HW_CLR_DISABLE_INLINING UINT64_C (0x200000)
#define HW_CLR_ENABLE_STACK_SNAPSHOT UINT64_C (0x10000000)
#define HW_CLR_MONITOR_DYNAMIC_UNLOADS (UINT64_C (0x4) << 32)
#define HW_CLR_BASIC_GC (UINT64_C (0x10) << 32)
#define HW_CLR_MONITOR_EVENT_PIPE (UINT64_C (0x80) << 32)

/* ICorProfilerInfo10, which .NET Core 3.0 and later have. Set before any part starts. */
extern HwClrObject *hw_clr_info;

/* HW_CLR (GetThreadInfo, thread, &tid) calls a method of hw_clr_info. */
#define HW_CLR(method, ...) HW_CLR_ON (hw_clr_info, method, ##__VA_ARGS__)
#define HW_CLR_ON(object, method, ...)                                                             \
  ((HwClr##method) (object)->slots[HW_CLR_SLOT_##method]) (object, ##__VA_ARGS__)

#define HW_CLR_METHOD(slot, method, ...)                                                           \
  enum {                                                                                           \
    HW_CLR_SLOT_##method = (slot)                                                                  \
  };                                                                                               \
  typedef HwClrResult (*HwClr##method) (HwClrObject *, ##__VA_ARGS__)

/* clang-format off */

/* IUnknown */
HW_CLR_METHOD (0, QueryInterface, const HwClrGuid *id, HwClrObject **result);
HW_CLR_METHOD (2, Release);

/* ICorProfilerInfo and its successors */
HW_CLR_METHOD (3, GetClassFromObject, HwClrId object, HwClrId *class);
HW_CLR_METHOD (4, GetClassFromToken, HwClrId module, uint32_t token, HwClrId *class);
HW_CLR_METHOD (11, IsArrayClass, HwClrId class, uint32_t *element_kind, HwClrId *element,
               uint32_t *rank);
HW_CLR_METHOD (12, GetThreadInfo, HwClrId thread, uint32_t *tid);
HW_CLR_METHOD (15, GetFunctionInfo, HwClrId function, HwClrId *class, HwClrId *module,
               uint32_t *token);
HW_CLR_METHOD (21, GetModuleMetaData, HwClrId module, uint32_t flags, const HwClrGuid *id,
               HwClrObject **result);
HW_CLR_METHOD (22, GetILFunctionBody, HwClrId module, uint32_t method, const void **body,
               uint32_t *size);
HW_CLR_METHOD (23, GetILFunctionBodyAllocator, HwClrId module, HwClrObject **allocator);
HW_CLR_METHOD (24, SetILFunctionBody, HwClrId module, uint32_t method, const void *body);
HW_CLR_METHOD (25, GetAppDomainInfo, HwClrId domain, uint32_t room, uint32_t *length,
               HwClrChar *name, HwClrId *process);
HW_CLR_METHOD (26, GetAssemblyInfo, HwClrId assembly, uint32_t room, uint32_t *length,
               HwClrChar *name, HwClrId *domain, HwClrId *module);
HW_CLR_METHOD (28, ForceGC);
HW_CLR_METHOD (29, SetILInstrumentedCodeMap, HwClrId function, int32_t is_first,
               uint32_t n_entries, const HwClrIlMapEntry *entries);
HW_CLR_METHOD (36, DoStackSnapshot, HwClrId thread, HwClrFrameFunc func, uint32_t flags, void *data,
               uint8_t *context, uint32_t context_size);
HW_CLR_METHOD (38, GetFunctionInfo2, HwClrId function, uintptr_t frame, HwClrId *class,
               HwClrId *module, uint32_t *token, uint32_t room, uint32_t *n_arguments,
               HwClrId *arguments);
HW_CLR_METHOD (41, GetClassIDInfo2, HwClrId class, HwClrId *module, uint32_t *token,
               HwClrId *parent, uint32_t room, uint32_t *n_arguments, HwClrId *arguments);
HW_CLR_METHOD (42, GetCodeInfo2, HwClrId function, uint32_t room, uint32_t *n_parts,
               HwClrCodeInfo *parts);
HW_CLR_METHOD (50, GetAppDomainStaticAddress, HwClrId class, uint32_t field, HwClrId domain,
               uintptr_t *address);
HW_CLR_METHOD (54, GetGenerationBounds, uint32_t room, uint32_t *n_ranges,
               HwClrGenerationRange *ranges);
HW_CLR_METHOD (58, RequestProfilerDetach, uint32_t milliseconds);
HW_CLR_METHOD (59, SetFunctionIDMapper2, uintptr_t (*map) (HwClrId, void *data, int32_t *hook),
               void *data);
HW_CLR_METHOD (61, SetEnterLeaveFunctionHooks3, void (*enter) (void), void (*leave) (void),
               void (*tail_call) (void));
HW_CLR_METHOD (55, GetObjectGeneration, HwClrId object, HwClrGenerationRange *range);
HW_CLR_METHOD (66, EnumModules, HwClrObject **modules);
HW_CLR_METHOD (67, GetRuntimeInformation, uint16_t *instance, uint32_t *kind, uint16_t *major,
               uint16_t *minor, uint16_t *build, uint16_t *patch, uint32_t room, uint32_t *length,
               HwClrChar *version);
HW_CLR_METHOD (70, GetModuleInfo2, HwClrId module, const uint8_t **base, uint32_t room,
               uint32_t *length, HwClrChar *name, HwClrId *assembly, uint32_t *flags);
HW_CLR_METHOD (71, EnumThreads, HwClrObject **threads);
HW_CLR_METHOD (80, GetObjectSize2, HwClrId object, size_t *size);
HW_CLR_METHOD (82, SetEventMask2, uint32_t low, uint32_t high);
HW_CLR_METHOD (83, EnumNgenModuleMethodsInliningThisMethod, HwClrId inliners, HwClrId module,
               uint32_t method, int32_t *is_incomplete, HwClrObject **methods);
HW_CLR_METHOD (87, IsFunctionDynamic, HwClrId function, int32_t *is_dynamic);
/* This can crash on ReadyToRun code that has never run, such as the byte before a method's start.
 * A return address needs no adjusting: no method ends with a call. */
HW_CLR_METHOD (88, GetFunctionFromIP3, uintptr_t ip, HwClrId *function, HwClrId *rejit);
HW_CLR_METHOD (89, GetDynamicFunctionInfo, HwClrId function, HwClrId *module,
               const uint8_t **signature, uint32_t *signature_size, uint32_t room, uint32_t *length,
               HwClrChar *name);
HW_CLR_METHOD (90, GetNativeCodeStartAddresses, HwClrId function, HwClrId rejit, uint32_t room,
               uint32_t *n_starts, uintptr_t *starts);
HW_CLR_METHOD (91, GetILToNativeMapping3, uintptr_t start, uint32_t room, uint32_t *n_entries,
               HwClrMapEntry *entries);
HW_CLR_METHOD (92, GetCodeInfo4, uintptr_t start, uint32_t room, uint32_t *n_parts,
               HwClrCodeInfo *parts);
HW_CLR_METHOD (93, EnumerateObjectReferences, HwClrId object,
               int32_t (*func) (HwClrId object, const HwClrId *slot, void *data), void *data);
HW_CLR_METHOD (97, SuspendRuntime);
HW_CLR_METHOD (98, ResumeRuntime);
/* ICorProfilerInfo12, which .NET 5 and later have */
HW_CLR_METHOD (101, EventPipeStartSession, uint32_t n_providers,
               const HwClrProviderConfig *providers, int32_t with_rundown, uint64_t *session);
HW_CLR_METHOD (103, EventPipeStopSession, uint64_t session);
HW_CLR_METHOD (105, EventPipeGetProviderInfo, uintptr_t provider, uint32_t room, uint32_t *length,
               HwClrChar *name);
/* ICorProfilerInfo14, which .NET 8 and later have */
HW_CLR_METHOD (113, EventPipeCreateProvider2, const HwClrChar *name, void (*changed) (void),
               uintptr_t *provider);

/* ICorProfilerThreadEnum and ICorProfilerModuleEnum */
HW_CLR_METHOD (7, Next, uint32_t room, HwClrId *ids, uint32_t *n_ids);

/* ICorProfilerMethodEnum */
HW_CLR_METHOD (7, NextMethods, uint32_t room, HwClrMethod *methods, uint32_t *n_methods);

/* IMethodMalloc. It takes a size and returns a pointer. */
enum { HW_CLR_SLOT_Alloc = 3 };

/* IMetaDataAssemblyEmit */
HW_CLR_METHOD (4, DefineAssemblyRef, const void *key, uint32_t key_size, const HwClrChar *name,
               const void *version, const void *hash, uint32_t hash_size, uint32_t flags,
               uint32_t *assembly);

/* IMetaDataEmit */
HW_CLR_METHOD (12, DefineTypeRefByName, uint32_t scope, const HwClrChar *name, uint32_t *type);
HW_CLR_METHOD (14, DefineMemberRef, uint32_t type, const HwClrChar *name, const uint8_t *signature,
               uint32_t signature_size, uint32_t *member);

/* IMetaDataImport */
HW_CLR_METHOD (3, CloseEnum, void *search);
HW_CLR_METHOD (9, FindTypeDefByName, const HwClrChar *name, uint32_t outer, uint32_t *type);
HW_CLR_METHOD (12, GetTypeDefProps, uint32_t type, HwClrChar *name, uint32_t room, uint32_t *length,
               uint32_t *flags, uint32_t *base);
HW_CLR_METHOD (19, EnumMethodsWithName, void **search, uint32_t type, const HwClrChar *name,
               uint32_t *methods, uint32_t room, uint32_t *n_methods);
HW_CLR_METHOD (30, GetMethodProps, uint32_t method, uint32_t *type, HwClrChar *name, uint32_t room,
               uint32_t *length, uint32_t *attributes, const uint8_t **signature,
               uint32_t *signature_size, uint32_t *address, uint32_t *flags);
HW_CLR_METHOD (62, GetNestedClassProps, uint32_t type, uint32_t *outer);

/* clang-format on */
