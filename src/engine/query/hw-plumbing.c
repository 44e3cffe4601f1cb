#include "engine/query/hw-plumbing.h"

#include "wire/hw-code-paths.h"

#define ASYNC_BUILDERS "System.Runtime.CompilerServices.Async"

/* Whole names. */
static const char *const entries[] = {
  "_start", "main", "clone", "clone3", "__clone", "__clone3", NULL,
};

/* In the other tables, the starts of names. */
/* clang-format off */
static const char *const starts[] = {
  "__libc_start_", "start_thread", "std::rt::lang_start", "hostfxr_main", "mono_main",
  "Py_BytesMain", "node::Start(",
  NULL,
};

static const char *const glue[] = {
  /* C++ */
  "std::__invoke", "std::invoke", "std::_Function_handler<", "std::function<", "std::_Bind",
  "std::thread::_", "execute_native_thread_routine", "std::__1::__invoke",
  "std::__1::__function::", "std::__1::function<", "std::__1::__thread_",
  /* Rust */
  "core::ops::function::", "std::panic::catch_unwind", "std::panicking::catch_unwind",
  "std::panicking::try", "std::sys::backtrace::", "std::sys_common::backtrace::", "__rust_try",
  /* GLib */
  "g_signal_emit_valist", "signal_emit_", "g_closure_invoke", "_g_closure_invoke",
  "g_cclosure_marshal_", "g_thread_proxy", "ffi_call",
  /* .NET and Mono */
  ASYNC_BUILDERS, "System.Threading.ExecutionContext.Run", "System.Threading.Thread.StartCallback",
  "System.Threading.Thread.StartHelper.", "System.Threading.ThreadHelper.",
  "System.Threading.Tasks.AwaitTaskContinuation.", "System.Threading.Tasks.Task.RunContinuations",
  "mono_jit_exec", "mono_runtime_invoke",
  /* Python */
  "_find_and_load", "_load_unlocked", "_LoaderBasics.exec_module", "_call_with_frames_removed",
  "_handle_fromlist", "_run_module_as_main", "_run_code", "Thread._bootstrap",
  /* Node */
  "v8::Function::Call(", "v8::internal::Execution::",
  "v8::internal::(anonymous namespace)::Invoke", "node::StartExecution(", "wrapModuleLoad",
  "Module._load", "Module.load", "Module._extensions", "Module._compile",
  /* Go */
  "runtime.goexit", "runtime.main", "runtime.systemstack",
  NULL,
};

static const char *const standard[] = {
  "std::", "__gnu_cxx::", "core::", "alloc::", "<std::", "<core::", "<alloc::", "<&", "__rust",
  "__rdl_", "hashbrown::", "System.Threading.", "runtime.", "v8::", "node::",
  NULL,
};

/* Go and V8 collect with no frame of ours above. The last is Chrome's name for all of it. */
static const char *const collectors[] = {
  "runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.bgsweep",
  "v8::internal::Heap::CollectGarbage(", "v8::internal::IncrementalMarking::Step(",
  "v8::internal::ConcurrentMarking::JobTask", "v8::internal::ScavengerCollector::JobTask::Run(",
  "v8::internal::ScavengerJobTask::Run(", "v8::internal::Sweeper::SweeperJob::",
  "v8::internal::Sweeper::MajorSweeperJob::", "(garbage collector)",
  NULL,
};
/* clang-format on */

HwPlumbing
hw_plumbing_classify (const char *name, HwCodeKind kind)
{
  if (g_strv_contains (entries, name))
    return HW_PLUMBING_ENTRY;
  if (hw_text_starts_with_any (name, starts))
    return HW_PLUMBING_START;
  if (!hw_code_kind_is_library (kind) && kind != HW_CODE_UNKNOWN)
    return HW_PLUMBING_NONE;
  if (hw_text_starts_with_any (name, glue))
    return HW_PLUMBING_GLUE;
  return hw_text_starts_with_any (name, standard) ? HW_PLUMBING_STANDARD : HW_PLUMBING_NONE;
}

gboolean
hw_plumbing_is_collector (const char *name, HwCodeKind kind)
{
  return kind == HW_CODE_GC || hw_text_starts_with_any (name, collectors);
}

gboolean
hw_plumbing_is_async_body (const HwProfile *profile, const HwStackStep *steps, guint32 body,
                           guint32 above)
{
  HwItem caller;
  const char *name;

  if (steps[body].function != above || steps[body].parent == HW_NONE)
    return FALSE;
  caller = (HwItem){ HW_ITEM_FUNCTION, steps[steps[body].parent].function };
  name = hw_item_get_name (profile, caller);
  /* An async Main has a third frame, which waits for it. */
  if (caller.row == above)
    return hw_item_get_code_kind (profile, caller) == HW_CODE_MANAGED &&
           g_str_has_suffix (name, ".Main");
  return strncmp (name, ASYNC_BUILDERS, strlen (ASYNC_BUILDERS)) == 0 &&
         strstr (name, ".Start") != NULL;
}
