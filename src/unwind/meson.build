unwind_sources = files(
  'arch/x86/hw-arch-i386.c',
  'arch/x86/hw-arch-x86-64.c',
  'arch/x86/hw-x86-decode.c',
  'arch/x86/hw-x86-scan.c',
  'arch/x86/hw-x86-sites.c',
  'hw-cfa.c',
  'hw-eh-frame.c',
  'hw-expression.c',
  'hw-frame.c',
  'hw-hook.c',
  'hw-rule.c',
  'hw-runs.c',
  'hw-unwind.c',
  'python/hw-python-frames.c',
  'python/hw-python-layout.c',
  'python/hw-python-objects.c',
  'python/hw-python-symbols.c',
  'python/hw-python-thread-name.c',
  'python/hw-python.c',
  'runtimes/hw-builtin-hooks.c',
  'runtimes/hw-dotnet-hook.c',
  'runtimes/hw-go-hook.c',
  'runtimes/hw-go-table.c',
  'runtimes/hw-java-hook.c',
  'runtimes/hw-mono-frame-x86.c',
  'runtimes/hw-mono-hook.c',
  'runtimes/hw-pinvoke-hook.c',
)

v8_sources = files(
  'runtimes/hw-v8-code.c',
  'runtimes/hw-v8-heap.c',
  'runtimes/hw-v8-hook.c',
  'runtimes/hw-v8-layout.c',
)

# These allocate, and are not for a signal handler.
code_analysis_sources = files(
  'arch/x86/hw-x86-calls.c',
  'arch/x86/hw-x86-frame-size.c',
  'hw-code-range.c',
)

unwind_dep = declare_dependency(
  link_with: static_library('hw-unwind',
    unwind_sources,
    code_analysis_sources,
    v8_sources,
    include_directories: src_inc,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: src_inc,
)
