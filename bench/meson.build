# bench/run runs these, but for bench-unwind, bench-symbols and bench-query, which time one layer.

bench_session_dep = declare_dependency(
  link_with: static_library('hw-bench-session', 'session.c', dependencies: model_dep),
  dependencies: model_dep,
)

foreach name, dependencies : {
  'flame': [bench_session_dep, ui_dep],
  'heap': store_dep,
  'import': formats_dep,
  'query': [bench_session_dep, query_dep],
  'symbols': symbols_dep,
  'unwind': unwind_test_dep,
  'window': shell_test_dep,
  'write': [bench_session_dep, store_dep],
}
  executable('bench-' + name, name + '.c', dependencies: dependencies)
endforeach

foreach name : ['alloc', 'idle', 'sampling', 'shapes']
  executable('load-' + name, 'loads/@0@.c'.format(name), kwargs: as_released)
endforeach
if sysprof_dep.found()
  executable('load-marks', 'loads/marks.c', dependencies: sysprof_dep, kwargs: as_released)
endif
executable('load-calls', 'loads/calls.c', c_args: ['-O2', '-finstrument-functions'],
  override_options: plain)
shared_module('empty-signal', 'loads/empty-signal.c', include_directories: src_inc,
  override_options: plain)
