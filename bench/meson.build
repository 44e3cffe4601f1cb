benchmark('unwind', executable('bench-unwind', 'bench-unwind.c', dependencies: unwind_test_dep))
benchmark('symbols', executable('bench-symbols', 'bench-symbols.c', dependencies: symbols_dep))
benchmark('import', executable('bench-import', 'import.c', dependencies: formats_dep), timeout: 300)

bench_session_dep = declare_dependency(
  link_with: static_library('hw-bench-session', 'query-session.c', dependencies: model_dep),
  include_directories: include_directories('.'),
  dependencies: model_dep,
)
executable('bench-query-write', 'query-write.c', dependencies: [bench_session_dep, store_dep])
benchmark('query', executable('bench-query', 'query.c', dependencies: [bench_session_dep, query_dep]))
benchmark('flame', executable('bench-flame', 'flame.c', dependencies: [bench_session_dep, ui_dep]))
executable('bench-sampling-load', 'sampling-load.c', kwargs: as_released)
executable('bench-calls-load', 'calls-load.c', c_args: ['-O2', '-finstrument-functions'],
  override_options: plain)
executable('bench-alloc-load', 'alloc-load.c', kwargs: as_released)
