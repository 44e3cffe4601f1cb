views_test_dep = declare_dependency(
  link_with: static_library('hw-views-test', 'hw-test-views.c', dependencies: ui_test_dep),
  dependencies: [ui_test_dep, formats_dep],
)

views_tests = ['access', 'events', 'flame', 'frames', 'heap', 'layout', 'outlines', 'processes',
  'recorded', 'seek', 'source', 'tables', 'timeline']
views_test_needs = [
  agent,
  hotwick_cli,
  stall_programs,
  supervisor,
  stutter,
  executable('program-before', 'program-slower.c', c_args: ['-O2', '-g']),
  executable('program-after', 'program-slower.c', c_args: ['-O2', '-g', '-DSLOWER']),
  executable('program-long', 'program-long.c', link_args: ['-Wl,--build-id', '-Wl,--strip-debug']),
]
