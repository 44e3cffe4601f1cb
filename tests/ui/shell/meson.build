shell_tests = ['setup', 'start-page', 'recording', 'modes', 'endings', 'files', 'output', 'process',
  'async', 'attach', 'first-screen', 'flags', 'locks', 'names', 'project', 'system']

shell_tests += ['again', 'edges', 'starting']
if vte_dep.found()
  shell_tests += 'terminal'
endif

shell_test_dep = declare_dependency(
  link_with: static_library('hw-shell-test', 'hw-shell-test.c', 'hw-shell-output.c',
    dependencies: [harness_deps, ui_deps, vte_dep]),
  dependencies: ui_test_dep,
)

shell_test_needs = [
  hotwick,
  hotwick_cli,
  record_helpers,
  restrict,
  perf_helper,
  contender,
  executable('counted', 'counted.c', c_args: ['-O0', '-g', '-finstrument-functions'],
    override_options: 'b_sanitize=none'),
  executable('plot', '../../reading/programs/plot.c', dependencies: dependency('gtk4'),
    kwargs: as_released),
  executable('adder', 'adder.c', c_args: ['-O1', '-g'], override_options: 'b_sanitize=none'),
  executable('lone-application', 'lone-application.c', dependencies: glib_dep,
    override_options: 'b_sanitize=none'),
  executable('ticker', 'ticker.c', c_args: ['-O2', '-g', '-fomit-frame-pointer']),
  executable('ticker-static', 'ticker.c', link_args: '-static', override_options: 'b_sanitize=none'),
]
