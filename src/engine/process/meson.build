process_deps = [linux_dep, model_dep, symbols_dep, unwind_dep, wire_dep]

process_dep = declare_dependency(
  link_with: static_library('hw-process',
    'hw-address-space.c',
    'hw-blocked-walk.c',
    'hw-code-map.c',
    'hw-copy-walker.c',
    'hw-frame-search.c',
    'hw-hold-ups.c',
    'hw-jit-code.c',
    'hw-managed-names.c',
    'hw-mapped-files.c',
    'hw-perf-map.c',
    'hw-process-table.c',
    'hw-process.c',
    'hw-sleeper.c',
    'hw-stack-copy.c',
    'hw-thread-table.c',
    c_pch: gio_pch,
    dependencies: process_deps,
  ),
  dependencies: process_deps,
)
